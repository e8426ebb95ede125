# Node brings the time zone data with it, so build with --pull from time to time.
FROM node:26-trixie-slim AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
ENV NODE_ENV=production UNIONYARD_HOME=/data/home UNIONYARD_SCRATCH=/data/scratch
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN mkdir -p /data/home /data/scratch && chown -R node:node /data
USER node
EXPOSE 7420
ENTRYPOINT ["node", "dist/cli/bin.cjs"]
CMD ["serve", "--host", "0.0.0.0"]
