//! What a provider with a prefix cache bills for input, in units of one uncached token.

use std::collections::{HashMap, HashSet};
use std::ops::AddAssign;

use serde::Serialize;

use crate::arguments::amount;

#[derive(clap::Args)]
pub struct Provider {
    /// The price of a token that is read from the cache
    #[arg(long, value_name = "PRICE", default_value_t = 0.1, value_parser = amount)]
    pub cache_read: f64,
    /// The price of a token that is written to the cache
    #[arg(long, value_name = "PRICE", default_value_t = 1.25, value_parser = amount)]
    cache_write: f64,
    /// The shortest prefix that the provider caches
    #[arg(long, value_name = "TOKENS", default_value_t = 1024)]
    cache_min: usize,
    /// How long an unused prefix stays cached
    #[arg(long, value_name = "SECONDS", default_value_t = 300.0, value_parser = amount)]
    cache_ttl: f64,
    /// Take nothing as cached by other conversations
    #[arg(long)]
    cold: bool,
}

/// Input tokens, by their price.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Usage {
    pub uncached: usize,
    pub written: usize,
    pub read: usize,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.uncached += other.uncached;
        self.written += other.written;
        self.read += other.read;
    }
}

impl Provider {
    pub fn bill(&self, usage: Usage) -> f64 {
        usage.uncached as f64
            + usage.written as f64 * self.cache_write
            + usage.read as f64 * self.cache_read
    }

    /// The price of a read at which two usages are billed alike, if one from 0 to 1 does that.
    pub fn break_even(&self, a: Usage, b: Usage) -> Option<f64> {
        let others = |usage| self.bill(Usage { read: 0, ..usage });
        let price = (others(a) - others(b)) / (b.read as f64 - a.read as f64);
        (0.0..=1.0).contains(&price).then_some(price)
    }
}

/// What a request starts with, and the tokens up to its end: the tools and the system prompt, and
/// perhaps the opening turn's rules. Equal keys are equal starts.
pub struct Prefix {
    pub key: String,
    pub tokens: usize,
}

/// One policy's cache, over a run of conversations.
pub struct Cache<'a> {
    provider: &'a Provider,
    /// The prefixes that conversations have opened with.
    shared: HashSet<String>,
    /// For each prefix of this conversation, the longest request that began with it, and its time.
    own: HashMap<String, (usize, f64)>,
    now: f64,
}

impl<'a> Cache<'a> {
    pub fn new(provider: &'a Provider) -> Self {
        Self {
            provider,
            shared: HashSet::new(),
            own: HashMap::new(),
            now: 0.0,
        }
    }

    pub fn start_conversation(&mut self) {
        self.own.clear();
    }

    pub fn wait(&mut self, seconds: f64) {
        self.now += seconds;
    }

    /// Takes a prefix as one that other conversations keep warm.
    pub fn share(&mut self, prefix: &Prefix) {
        self.shared.insert(prefix.key.clone());
    }

    /// A request of `total` tokens. `prefixes` are its starts, the tools and the system prompt first.
    pub fn request(&mut self, prefixes: &[&Prefix], total: usize) -> Usage {
        let provider = self.provider;
        let is_shared = |prefix: &&&Prefix| !provider.cold && self.shared.contains(&prefix.key);
        let shared = prefixes
            .iter()
            .filter(is_shared)
            .map(|prefix| prefix.tokens);
        let own = self.own.insert(prefixes[0].key.clone(), (total, self.now));
        let own = own
            .filter(|own| self.now - own.1 <= provider.cache_ttl)
            .map(|own| own.0);
        if total < provider.cache_min {
            return Usage {
                uncached: total,
                ..Usage::default()
            };
        }
        let read = shared
            .chain(own)
            .filter(|&tokens| tokens >= provider.cache_min)
            .max()
            .unwrap_or(0)
            .min(total);
        Usage {
            uncached: 0,
            written: total - read,
            read,
        }
    }
}
