FROM node:20-bookworm-slim AS build
WORKDIR /opt/berth
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY console console
COPY src src
RUN npm run build && npm prune --omit=dev --no-audit --no-fund

FROM node:20-bookworm-slim
WORKDIR /opt/berth
COPY --from=build /opt/berth/node_modules node_modules
COPY --from=build /opt/berth/dist dist
COPY package.json LICENSE ./
COPY bin bin
COPY examples examples
RUN ln -s /opt/berth/bin/berth.js /usr/local/bin/berth \
  && install -d -o 1000 -g 1000 -m 700 /var/lib/berth
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV BERTH_DATA=/var/lib/berth BERTH_LISTEN=0.0.0.0:8080
EXPOSE 8080 9443
ENTRYPOINT ["node", "/opt/berth/bin/berth.js"]
CMD ["serve"]
