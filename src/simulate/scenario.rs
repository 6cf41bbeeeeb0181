//! Presets: flags that the user's own override.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scenario {
    Breakdown,
    Avalanche,
    Penetration,
    ColdStart,
    SlowOrigin,
    OriginOutage,
    HolderCrash,
}

impl Scenario {
    /// The name, what it shows, and its flags.
    pub fn about(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Scenario::Breakdown => ("breakdown", "One hot key expires.", ""),
            Scenario::Avalanche => (
                "avalanche",
                "Many keys expire together. Compare with --jitter 100%.",
                "--keys=2000 --zipf=0 --rate=4000 --ttl=5s --origin-latency=50ms --origin-pool=50",
            ),
            Scenario::Penetration => (
                "penetration",
                "Requests ask for ids that do not exist. Compare with --null-ttl 2m.",
                "--keys=100 --absent-share=30% --ttl=1m --origin-latency=20ms",
            ),
            Scenario::ColdStart => (
                "cold-start",
                "Nothing was preheated, so logical answers empty.",
                "--cold --keys=100 --ttl=1m",
            ),
            Scenario::SlowOrigin => (
                "slow-origin",
                "A rebuild outlasts its lock, so more rebuilds start.",
                "--rate=200 --origin-latency=2500ms --lock-ttl=1s",
            ),
            Scenario::OriginOutage => (
                "origin-outage",
                "The origin fails across an expiry.",
                "--outage-at=3s --outage-for=4s",
            ),
            Scenario::HolderCrash => (
                "holder-crash",
                "The lock's holder dies without releasing it.",
                "--crash-at=0 --lock-ttl=2s --rate=500",
            ),
        }
    }
}
