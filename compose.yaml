# Cassandra, Redis and Kafka on loopback, for development. They are at the same addresses as those
# of scripts/stack, so `eval "$(scripts/stack env)"` points Kith at them.
services:
  cassandra:
    image: cassandra:5.0
    ports: ["127.0.0.1:9042:9042"]
    environment:
      CASSANDRA_BROADCAST_RPC_ADDRESS: 127.0.0.1
      MAX_HEAP_SIZE: 1G
    volumes: ["cassandra:/var/lib/cassandra"]
    healthcheck:
      test: [CMD, cqlsh, -e, DESCRIBE CLUSTER]
      interval: 5s
      retries: 30

  redis:
    image: redis:8
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    ports: ["127.0.0.1:6390:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  kafka:
    image: apache/kafka:4.1.1
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "127.0.0.1:9092", --list]
      interval: 10s
      retries: 15

volumes:
  cassandra:
  kafka:
