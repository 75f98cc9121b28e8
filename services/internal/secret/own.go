package secret

import (
	"os"
	"sync"
)

// Own returns a Masker for the secrets in this process's environment.
var Own = sync.OnceValue(func() *Masker { return New(FromEnvironment(os.Environ(), nil)...) })
