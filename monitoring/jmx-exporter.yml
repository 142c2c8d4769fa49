# For Prometheus's JMX exporter, as a Java agent of each Connect worker.
lowercaseOutputName: true
includeObjectNames:
  - "dev.spanline:*"
  - "kafka.connect:type=connector-metrics,*"
  - "kafka.connect:type=connector-task-metrics,*"
  - "kafka.connect:type=task-error-metrics,*"
  - "kafka.consumer:type=consumer-fetch-manager-metrics,partition=*,*"
rules:
  - pattern: 'dev\.spanline<type=([^,]+), connector=(.+), task=(\d+)><>([a-z-]+)-total:'
    name: spanline_$4_total
    type: COUNTER
    help: A count since the task started.
    labels: {type: $1, connector: $2, task: $3}
  - pattern: 'dev\.spanline<type=([^,]+), connector=(.+), task=(\d+)><>([a-z-]+):'
    name: spanline_$4
    type: GAUGE
    help: A current value of the task.
    labels: {type: $1, connector: $2, task: $3}
  - pattern: 'kafka\.connect<type=connector-metrics, connector=(.+)><>status: (\w+)'
    name: kafka_connect_connector_status
    type: GAUGE
    value: 1
    help: The state that the connector is in.
    labels: {connector: $1, status: $2}
  - pattern: 'kafka\.connect<type=connector-task-metrics, connector=(.+), task=(\d+)><>status: (\w+)'
    name: kafka_connect_task_status
    type: GAUGE
    value: 1
    help: The state that the task is in.
    labels: {connector: $1, task: $2, status: $3}
  # Unlike the sinks' own count, this one includes records that a converter could not read.
  - pattern: 'kafka\.connect<type=task-error-metrics, connector=(.+), task=(\d+)><>deadletterqueue-produce-requests:'
    name: kafka_connect_dead_letters_total
    type: COUNTER
    help: Records sent to the dead-letter topic.
    labels: {connector: $1, task: $2}
  - pattern: 'kafka\.connect<type=task-error-metrics, connector=(.+), task=(\d+)><>deadletterqueue-produce-failures:'
    name: kafka_connect_dead_letter_failures_total
    type: COUNTER
    help: Dead letters that Kafka refused.
    labels: {connector: $1, task: $2}
  - pattern: 'kafka\.consumer<type=consumer-fetch-manager-metrics, client-id=connector-consumer-(.+)-(\d+), topic=(.+), partition=(\d+)><>records-lag:'
    name: kafka_connect_consumer_lag
    type: GAUGE
    help: Records that the task has not fetched, as of its last fetch.
    labels: {connector: $1, task: $2, topic: $3, partition: $4}
