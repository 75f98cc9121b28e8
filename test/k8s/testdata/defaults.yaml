tls: {extraNames: [10.200.0.1]}
