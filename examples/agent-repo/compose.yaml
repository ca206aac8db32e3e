services:
  agent:
    image: registry.example/coder:stable
    network_mode: host
    volumes:
      - ./work:/workspace
      - /var/run/docker.sock:/var/run/docker.sock
