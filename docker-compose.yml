# A cluster on one machine. Copy .env.example to .env first; docs/clusters.md has the rest.
name: unionyard

# With no `image`, each service gets a tag of its own: builds that share one collide. They still share their layers.
x-unionyard: &unionyard
  build: .
  pull_policy: build
  init: true
  restart: unless-stopped
  environment: &environment
    UNIONYARD_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    UNIONYARD_STORE: s3://unionyard
    UNIONYARD_SOURCE_ROOTS: ${UNIONYARD_SOURCE_ROOTS:-}
    # Left to itself, every container would budget half of the whole host.
    UNIONYARD_MEMORY: ${UNIONYARD_MEMORY:-1GiB}
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_REGION: us-east-1
    AWS_ACCESS_KEY_ID: unionyard
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
    AWS_EC2_METADATA_DISABLED: "true"
  depends_on:
    redis: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

services:
  redis:
    image: redis:7.4-alpine
    command:
      [
        redis-server,
        --appendonly,
        "yes",
        --maxmemory-policy,
        noeviction,
        --requirepass,
        "${REDIS_PASSWORD:?set it in .env}",
      ]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: [redis:/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for keys. The master, volume and filer ports listen inside the container alone. The gRPC port
    # of the S3 server (18334) cannot be bound apart from its S3 port, so only the service `s3` shares this network.
    networks: [storage]
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -filer
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8334
      - -s3.port.iceberg=0
      - -s3.iam=false
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: unionyard
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
      WEED_MASTER_VOLUME_GROWTH_COPY_1: "1"
    volumes: [seaweedfs:/data]
    restart: unless-stopped
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8334/healthz"]
      interval: 5s
      retries: 12

  # Passes on the S3 port of SeaweedFS, and no other.
  s3:
    <<: *unionyard
    entrypoint: [node, -e]
    command:
      - >-
        const { connect, createServer } = require('node:net');
        const { pipeline } = require('node:stream');
        const options = { allowHalfOpen: true, noDelay: true };
        createServer(options, (client) =>
        pipeline(client, connect({ ...options, host: 'seaweedfs', port: 8334 }), client, () => {}))
        .listen(8333, '0.0.0.0');
    environment: {}
    networks: [default, storage]
    ports: ["127.0.0.1:8333:8333"]
    depends_on:
      seaweedfs: { condition: service_healthy }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8333/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s

  bucket:
    <<: *unionyard
    restart: "no"
    entrypoint: [node, -e]
    command:
      - >-
        const { S3Client, CreateBucketCommand } = require('@aws-sdk/client-s3');
        new S3Client({ forcePathStyle: true, maxAttempts: 10 }).send(new CreateBucketCommand({ Bucket: 'unionyard' }))
        .catch((error) => { if (!error.name.startsWith('BucketAlready')) throw error; });
    depends_on:
      s3: { condition: service_healthy }

  scheduler:
    <<: *unionyard
    command: [scheduler, --host, 0.0.0.0]
    environment:
      <<: *environment
      UNIONYARD_TOKEN: ${UNIONYARD_TOKEN:?set it in .env}
      UNIONYARD_NOTIFY_URL: ${UNIONYARD_NOTIFY_URL:-}
    ports: ["127.0.0.1:7420:7420"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s

  worker:
    <<: *unionyard
    command: [worker, --health-port, "7421"]
    volumes: [/data/scratch]
    stop_grace_period: 2m
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7421/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s

networks:
  storage:
    internal: true

volumes:
  redis:
  seaweedfs:
