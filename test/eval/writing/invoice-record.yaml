name: invoice-record
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Bookkeeping Clerk
    prompt: |
      Record the invoice in {{.inputs.source}} as a JSON object with the keys number, supplier (the company), total
      (a number) and due (as YYYY-MM-DD).
    outputs: [invoice.json]
    gates:
      - command: {run: python3 -m json.tool invoice.json}
      - file:
          path: invoice.json
          matches: ['"number":\s*"INV-2291"', '"supplier":\s*"Halden Print"', '"total":\s*455\b', '"due":\s*"2027-03-14"']
