name: agents
x-tight: &tight
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true", 'seccomp={"defaultAction": "SCMP_ACT_ERRNO"}']
services:
  coder:
    <<: *tight
    image: registry.example/coder:1
    user: "1000:1000"
    networks: [inner]
    mem_limit: 512m
    environment: {HOME: /work, API_KEY: }
    secrets: [key]
    volumes:
      - ./job:/work
      - cache:/cache:ro
      - {type: bind, source: /usr, target: /usr, read_only: true}
  proxy:
    extends: coder
    network_mode: "${MODE}"
    devices: ["/dev/kvm:/dev/kvm"]
    deploy: {resources: {limits: {memory: 1GB, pids: 64}}}
networks:
  inner: {internal: true}
volumes:
  cache: {driver_opts: {device: /srv/cache}}
