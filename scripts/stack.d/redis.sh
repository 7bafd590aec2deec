# One Redis server, and a three-node Redis Cluster, since a single server hides cross-slot faults.

cluster_addrs() { printf '127.0.0.1:%s\n' "${cluster_ports[@]}"; }

launch_redis() {
	local port=$1
	shift
	running "redis-$port" && return
	mkdir -p "$run/redis-$port"
	launch "redis-$port" "$port" redis-server --bind 127.0.0.1 --port "$port" --save '' "$@"
}

start_redis() {
	local port
	launch_redis 6390
	for port in "${cluster_ports[@]}"; do
		launch_redis "$port" --cluster-enabled yes
	done
}

cluster_says() { redis-cli -p "$1" cluster info | grep -q "$2"; }

await_redis() {
	local port
	for port in 6390 "${cluster_ports[@]}"; do
		await_log "redis-$port" 'Ready to accept connections'
	done
	if cluster_says "${cluster_ports[0]}" cluster_slots_assigned:0; then
		cluster_addrs | xargs redis-cli --cluster-yes --cluster create >/dev/null
	fi
	for port in "${cluster_ports[@]}"; do
		await "redis-$port" cluster_says "$port" cluster_state:ok
	done
}
