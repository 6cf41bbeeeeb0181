//! Clusters, sentinels, twemproxy and TLS.

use std::path::Path;
use std::process::Command;

use super::{Daemon, Redis, free_port, program, succeed, wait_until};

const CLUSTER_NODE: &str =
    "cluster-enabled yes\ncluster-node-timeout 2000\ncluster-replica-validity-factor 0";

/// Three primaries, then any replicas.
pub struct Cluster(pub Vec<Redis>);

impl Cluster {
    pub fn start() -> Cluster {
        let cluster = Cluster((0..3).map(|_| Redis::with(CLUSTER_NODE)).collect());
        for (index, node) in cluster.0.iter().enumerate() {
            let slots: Vec<usize> = (index * 16384 / 3..(index + 1) * 16384 / 3).collect();
            redis::cmd("CLUSTER")
                .arg("ADDSLOTS")
                .arg(slots)
                .exec(&mut node.connect())
                .unwrap();
            node.tell(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
        }
        (1..3).for_each(|index| cluster.introduce(&cluster.0[index], index));
        cluster
            .0
            .iter()
            .for_each(|node| wait_until("the cluster is up", || is_up(node)));
        cluster
    }

    fn introduce(&self, node: &Redis, others: usize) {
        self.0[..others]
            .iter()
            .for_each(|other| node.tell(&format!("CLUSTER MEET 127.0.0.1 {}", other.port)));
    }

    pub fn id(&self, node: usize) -> String {
        self.0[node].ask("CLUSTER MYID")
    }

    pub fn add_replica_of(&mut self, primary: usize) {
        let (replica, id) = (Redis::with(CLUSTER_NODE), self.id(primary));
        self.introduce(&replica, self.0.len());
        wait_until("the replica has joined", || is_up(&replica));
        replica.tell(&format!("CLUSTER REPLICATE {id}"));
        wait_until("it is in step", || {
            replica.info("master_link_status") == "up"
        });
        for node in &self.0 {
            wait_until("all know of it", || {
                node.ask::<String>("CLUSTER NODES")
                    .contains(&format!("slave {id}"))
            });
        }
        self.0.push(replica);
    }

    /// Gives its position.
    pub fn add_empty_primary(&mut self) -> usize {
        let node = Redis::with(CLUSTER_NODE);
        self.introduce(&node, self.0.len());
        self.0.push(node);
        let new = self.0.len() - 1;
        let id = self.id(new);
        for node in &self.0 {
            wait_until("all know of it", || {
                is_up(node) && node.ask::<String>("CLUSTER NODES").contains(&id)
            });
        }
        new
    }

    pub fn reshard(&self, from: usize, to: usize, slots: u32) {
        succeed(Command::new(program("redis-cli")).args(format!(
            "--cluster reshard 127.0.0.1:{} --cluster-from {} --cluster-to {} --cluster-slots {slots} --cluster-yes",
            self.0[to].port, self.id(from), self.id(to)
        ).split(' ')));
    }

    fn running(&self) -> impl Iterator<Item = (usize, &Redis)> {
        let is_running =
            |node: &Redis| std::net::TcpStream::connect(("127.0.0.1", node.port)).is_ok();
        self.0
            .iter()
            .enumerate()
            .filter(move |(_, node)| is_running(node))
    }

    /// The positions of the running primaries.
    pub fn primaries(&self) -> Vec<usize> {
        let primaries = self
            .running()
            .filter(|(_, node)| node.info("role") == "master");
        primaries.map(|(position, _)| position).collect()
    }

    /// Whether three running primaries serve all the slots.
    pub fn is_serving(&self) -> bool {
        self.primaries().len() == 3 && self.running().all(|(_, node)| is_up(node))
    }

    /// Until every node is back, and each replica is in step.
    pub fn wait_until_whole(&self) {
        let is_well = |node: &Redis| {
            node.info("master_link_status") != "down"
                && !node.ask::<String>("CLUSTER NODES").contains("fail")
        };
        wait_until("the cluster is whole", || {
            self.0.iter().all(is_well) && self.is_serving()
        });
    }

    pub fn url(&self) -> String {
        self.0[0].url()
    }

    pub fn size(&self) -> u64 {
        self.0[..3].iter().map(Redis::size).sum()
    }
}

fn is_up(node: &Redis) -> bool {
    let info: String = node.ask("CLUSTER INFO");
    info.contains("cluster_state:ok") && info.contains("cluster_slots_ok:16384")
}

pub fn replica_of(primary: &Redis) -> Redis {
    let replica = Redis::with(&format!("replicaof 127.0.0.1 {}", primary.port));
    wait_until("the replica is in step", || {
        replica.info("master_link_status") == "up"
    });
    wait_until("it is online", || {
        primary.info("slave0").contains("state=online")
    });
    replica
}

pub struct Watched {
    pub primary: Redis,
    pub replica: Redis,
    pub sentinel: Redis,
}

impl Watched {
    pub fn start() -> Watched {
        let primary = Redis::start();
        let replica = replica_of(&primary);
        let sentinel = Redis::with(&format!(
            "sentinel monitor main 127.0.0.1 {} 1\nsentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 4000",
            primary.port
        ));
        wait_until("the sentinel has seen the replica", || {
            let replicas: Vec<Vec<String>> = sentinel.ask("SENTINEL REPLICAS main");
            replicas.iter().flatten().any(|word| word == "ok")
        });
        Watched {
            primary,
            replica,
            sentinel,
        }
    }

    /// Promotes the replica. The old primary goes on as one for some seconds.
    pub fn fail_over(&self) {
        wait_until("the replica is promoted", || {
            let mut failover = redis::cmd("SENTINEL");
            let _ = failover
                .arg(&["FAILOVER", "main"])
                .exec(&mut self.sentinel.connect());
            let (_, port): (String, u16) =
                self.sentinel.ask("SENTINEL GET-MASTER-ADDR-BY-NAME main");
            port == self.replica.port
        });
    }

    /// The first sentinel in it is down.
    pub fn url(&self) -> String {
        format!(
            "redis+sentinel://127.0.0.1:{},127.0.0.1:{}/main",
            free_port(),
            self.sentinel.port
        )
    }
}

pub struct Twemproxy {
    pub servers: [Redis; 2],
    port: u16,
    _daemon: Daemon,
}

impl Twemproxy {
    pub fn start() -> Twemproxy {
        let (servers, port) = ([Redis::start(), Redis::start()], free_port());
        let folder = servers[0].folder.path();
        let list: String = servers
            .iter()
            .map(|server| format!("   - 127.0.0.1:{}:1 node{}\n", server.port, server.port))
            .collect();
        let config = format!(
            "pool:\n  listen: 127.0.0.1:{port}\n  redis: true\n  hash: murmur\n  distribution: modula\n  servers:\n{list}"
        );
        std::fs::write(folder.join("proxy.yml"), config).unwrap();
        let mut command = Command::new(program("nutcracker"));
        command.current_dir(folder).args([
            "-c",
            "proxy.yml",
            "-a",
            "127.0.0.1",
            "-s",
            &free_port().to_string(),
        ]);
        let daemon = Daemon::start(&mut command, &folder.join("proxy.log"), "");
        wait_until("the proxy listens", || {
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        Twemproxy {
            servers,
            port,
            _daemon: daemon,
        }
    }

    pub fn url(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }
}

/// Writes `ca.pem`, and `cert.pem` with `key.pem`, good for 127.0.0.1 and localhost and for a client.
pub fn certificates(folder: &Path) {
    let request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
    for rest in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=localhost -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:localhost",
    ] {
        succeed(
            Command::new(program("openssl"))
                .current_dir(folder)
                .args(request.split(' '))
                .args(rest.split_whitespace()),
        );
    }
}

/// A server that also has a TLS port, which asks for a client certificate, and that port's URL.
pub fn tls_redis(folder: &Path) -> (Redis, String) {
    certificates(folder);
    let (port, folder) = (free_port(), folder.display());
    let config = format!(
        "tls-port {port}\ntls-cert-file {folder}/cert.pem\ntls-key-file {folder}/key.pem\ntls-ca-cert-file {folder}/ca.pem"
    );
    (Redis::with(&config), format!("rediss://127.0.0.1:{port}"))
}
