"""The training methods: one package each, which `resolvent.method` lists."""
