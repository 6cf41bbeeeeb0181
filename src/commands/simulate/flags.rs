//! `simulate`'s flags, apart from the settings of the load and the system.

use std::path::PathBuf;

use super::vary::Vary;
use crate::key::Template;
use crate::simulate::assertion::Assertion;
use crate::simulate::scenario::Scenario;
use crate::simulate::search::TrafficSetting;
use crate::simulate::settings::SetupFlags;
use crate::simulate::setup::EngineKind;
use crate::simulate::trace::TraceKey;
use crate::time::Zone;
use crate::value::envelope::Layout;

const EXAMPLES: &str = r"Examples:
  cachectl simulate --scenario avalanche --strategy all --report avalanche.html
  cachectl simulate --trace access.log.gz --trace-key 'GET /shop/(\d+)' \
      --ttl 5m --scale 10
  cachectl simulate --keys 500 --vary jitter=0,20%,50% \
      --assert 'logical.origin_peak<40'
  cachectl simulate --keys 5000 --ttl 1m --warm-up 1m --seeds 4 \
      --assert 'origin_peak<=50' --find-max rate";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The strategies to compare, or all
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        default_value = "none,mutex,logical"
    )]
    pub strategy: Vec<String>,
    /// A preset that the other flags override
    #[arg(long, value_name = "NAME", default_value = "breakdown")]
    pub scenario: Scenario,
    /// Explain the strategies and the scenarios
    #[arg(long)]
    pub list: bool,
    /// Replay an access log (text, JSON lines or W3C), monitor output or CSV of time,key
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "from_cache")]
    pub trace: Vec<PathBuf>,
    /// Which lines of the trace count, and in its group the key
    #[arg(long, value_name = "REGEX", value_parser = TraceKey::parse, allow_hyphen_values = true)]
    pub trace_key: Option<TraceKey>,
    /// How many of the trace's hottest keys to name [default: 10]
    #[arg(long, value_name = "N")]
    pub hottest: Option<usize>,
    /// Write those keys to a file, one a line, for --keys-from
    #[arg(long, value_name = "FILE")]
    pub hottest_to: Option<PathBuf>,
    /// Make Redis keys of the trace's ids, as in 'cache:shop:{id}' [default: that of --cache]
    #[arg(long = "key", value_name = "TEMPLATE", value_parser = Template::parse)]
    pub template: Option<Template>,
    /// Use a real Redis, real locks and the wall clock, under a key prefix that is removed after
    #[arg(long)]
    pub live: bool,
    /// Start the model from the expiries of these keys in a real cache, which is only read
    #[arg(long, value_name = "PATTERN", conflicts_with_all = ["live", "keys", "cold", "stagger"])]
    pub from_cache: Option<String>,
    /// The layout of those keys, if it is not recognised
    #[arg(long, value_name = "TEMPLATE", value_parser = Layout::parse, requires = "from_cache")]
    pub envelope: Option<Layout>,
    /// The application's time zone, for those keys
    #[arg(long, value_parser = Zone::parse, requires = "from_cache", allow_hyphen_values = true)]
    pub zone: Option<Zone>,
    /// One run for each value, as in ttl=1m,5m; may be repeated
    #[arg(long, value_name = "SETTING=A,B", value_parser = Vary::parse)]
    pub vary: Vec<Vary>,
    /// Find the most traffic at which the assertions hold, to within 5%
    #[arg(long, value_name = "SETTING", conflicts_with_all = ["vary", "live"])]
    pub find_max: Option<TrafficSetting>,
    /// Exit 1 unless this holds for some strategy ('p99_ms<5') or for one ('logical.p99_ms<5'); may be repeated
    #[arg(long = "assert", value_name = "CHECK", value_parser = Assertion::parse)]
    pub assertions: Vec<Assertion>,
    /// Also write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub settings: SetupFlags,
}

impl Args {
    pub fn engine(&self) -> EngineKind {
        if self.live {
            EngineKind::Live
        } else {
            EngineKind::Model
        }
    }
}
