//! Presets, which the user's own flags override.

use std::time::Duration;

use super::setup::Setup;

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
    pub fn setup(self) -> Setup {
        let usual = Setup::default();
        match self {
            Scenario::Breakdown => usual,
            Scenario::Avalanche => Setup {
                keys: 2000,
                zipf: 0.0,
                rate: 4000.0,
                ttl: Duration::from_secs(5),
                origin_latency: Duration::from_millis(50),
                origin_pool: 50,
                ..usual
            },
            Scenario::Penetration => Setup {
                keys: 100,
                absent_share: 0.3,
                ttl: Duration::from_secs(60),
                origin_latency: Duration::from_millis(20),
                ..usual
            },
            Scenario::ColdStart => Setup {
                cold: true,
                keys: 100,
                ttl: Duration::from_secs(60),
                ..usual
            },
            Scenario::SlowOrigin => Setup {
                rate: 200.0,
                origin_latency: Duration::from_millis(2500),
                lock_ttl: Duration::from_secs(1),
                ..usual
            },
            Scenario::OriginOutage => Setup {
                outage_at: Duration::from_secs(3),
                outage_for: Duration::from_secs(4),
                ..usual
            },
            Scenario::HolderCrash => Setup {
                crash_at: Some(Duration::ZERO),
                lock_ttl: Duration::from_secs(2),
                rate: 500.0,
                ..usual
            },
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Scenario::Breakdown => "breakdown",
            Scenario::Avalanche => "avalanche",
            Scenario::Penetration => "penetration",
            Scenario::ColdStart => "cold-start",
            Scenario::SlowOrigin => "slow-origin",
            Scenario::OriginOutage => "origin-outage",
            Scenario::HolderCrash => "holder-crash",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Scenario::Breakdown => "One hot key expires.",
            Scenario::Avalanche => "Many keys expire together. Compare with --jitter 100%.",
            Scenario::Penetration => {
                "Requests ask for ids that do not exist. Compare with --null-ttl 2m."
            }
            Scenario::ColdStart => "Nothing was preheated, so logical answers empty.",
            Scenario::SlowOrigin => "A rebuild outlasts its lock, so more rebuilds start.",
            Scenario::OriginOutage => "The origin fails across an expiry.",
            Scenario::HolderCrash => "The lock's holder dies without releasing it.",
        }
    }

    /// The flags that would give the same setup, for people to read.
    pub fn flags(self) -> &'static str {
        match self {
            Scenario::Breakdown => "",
            Scenario::Avalanche => {
                "--keys=2000 --zipf=0 --rate=4000 --ttl=5s --origin-latency=50ms --origin-pool=50"
            }
            Scenario::Penetration => "--keys=100 --absent-share=30% --ttl=1m --origin-latency=20ms",
            Scenario::ColdStart => "--cold --keys=100 --ttl=1m",
            Scenario::SlowOrigin => "--rate=200 --origin-latency=2500ms --lock-ttl=1s",
            Scenario::OriginOutage => "--outage-at=3s --outage-for=4s",
            Scenario::HolderCrash => "--crash-at=0 --lock-ttl=2s --rate=500",
        }
    }
}
