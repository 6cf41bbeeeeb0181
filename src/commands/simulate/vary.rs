//! `--vary ttl=1m,5m,30m`.

use crate::error::Failure;
use crate::simulate::settings::SetupFlags;
use crate::text::excerpt;

const MOST_RUNS: usize = 200;

/// One setting, and its values.
#[derive(Clone)]
pub struct Vary {
    pub name: String,
    values: Vec<String>,
}

/// The name and one value of each varied setting.
type Combination = Vec<(String, String)>;

impl Vary {
    pub fn parse(text: &str) -> Result<Vary, Failure> {
        let Some((name, list)) = text.split_once('=') else {
            return Err(Failure::usage("there are no values").fix("write it as ttl=1m,5m,30m"));
        };
        let name = name.trim().trim_start_matches('-').replace('_', "-");
        let mut values = Vec::new();
        for value in list.split(',').map(str::trim) {
            let place = excerpt(format!("{name}={value}"), 60);
            SetupFlags::default()
                .set(&name, value)
                .map_err(|failure| failure.at(place))?;
            values.push(value.to_owned());
        }
        Ok(Vary { name, values })
    }

    pub fn word(&self) -> String {
        format!("--vary={}={}", self.name, self.values.join(","))
    }
}

/// Every combination, with the last setting changing fastest. With nothing varied there is one.
pub fn combinations(settings: &[Vary]) -> Result<Vec<Combination>, Failure> {
    let mut all = vec![Combination::default()];
    for (index, setting) in settings.iter().enumerate() {
        if settings[..index]
            .iter()
            .any(|earlier| earlier.name == setting.name)
        {
            let message = format!("--vary names {} twice", setting.name);
            return Err(Failure::usage(message).fix("give its values in one list"));
        }
        if all.len() * setting.values.len() > MOST_RUNS {
            let message = format!("--vary asks for over {MOST_RUNS} runs");
            return Err(Failure::usage(message).fix("give fewer values"));
        }
        let mut longer = Vec::new();
        for combination in &all {
            for value in &setting.values {
                let mut varied = combination.clone();
                varied.push((setting.name.clone(), value.clone()));
                longer.push(varied);
            }
        }
        all = longer;
    }
    Ok(all)
}
