flow: tickets.json
without: [Read from Kafka] # The tests send the tickets themselves.
mock:
  Write to S3: {} # It takes every FlowFile, and needs no AWS.
stubs:
  - host: pager.example.com

tests:
  - name: stores a normal ticket, and pages nobody
    steps:
      - send: Read ticket
        content: '{"id":6,"priority":"low"}'
      - expect: Write to S3
        flowFiles:
          - attributes: { ticket.id: 6 }
      - expectRequests: pager.example.com
        count: 0

  - name: pages the person on call for an urgent ticket
    steps:
      - send: Read ticket
        file: samples/urgent.json
      - expectRequests: pager.example.com
        requests:
          - { method: POST, path: /alerts/7, file: samples/urgent.json }
      - expect: Write to S3
        count: 1

  - name: keeps a ticket on disk while S3 is down
    mock:
      Write to S3: { to: failure }
    steps:
      - send: Read ticket
        content: '{"id":8,"priority":"low"}'
      - expectOutput:
          records: [{ id: 8, priority: low }]
