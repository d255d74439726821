version: 2
sources:
  - name: raw
    schema: public
    tables:
      - name: orders
models:
  - name: total
    description: All that was paid.
    columns:
      - name: amount
        data_tests: [not_null]
