//! Presets, which the user's own flags override.

use super::settings::{Setup, SetupFlags};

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
        let mut flags = SetupFlags::default();
        for word in self.flags().split_whitespace() {
            let word = word.trim_start_matches('-');
            let (name, text) = word.split_once('=').unwrap_or((word, "true"));
            flags.set(name, text).expect("a valid flag");
        }
        let mut setup = Setup::default();
        flags.apply(&mut setup);
        setup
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

    /// The flags that it stands for.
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
