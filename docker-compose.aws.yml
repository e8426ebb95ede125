# The cluster on a bucket of AWS S3: docker compose -f docker-compose.yml -f docker-compose.aws.yml up -d
x-aws: &aws
  environment:
    UNIONYARD_STORE: ${UNIONYARD_STORE:?set it in .env}
    AWS_ENDPOINT_URL: ""
    AWS_REGION: ${AWS_REGION:?set it in .env}
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?set it in .env}
  depends_on: !override
    redis: { condition: service_healthy }

services:
  seaweedfs: { profiles: [local-s3] }
  s3: { profiles: [local-s3] }
  bucket: { profiles: [local-s3] }
  scheduler: *aws
  worker: *aws
