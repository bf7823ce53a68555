//! Allocators: matchings between the inputs and outputs of a switch.

use std::any::Any;

use crate::settings::{ConfigError, Family};

/// The settings of a kind of allocator.
pub trait AllocatorModel: Send + Sync {
    /// Checks the settings.
    fn build(&self) -> Result<Box<dyn Allocator>, ConfigError>;
}

impl Family for dyn AllocatorModel {
    const NAME: &'static str = "allocator";
}

/// Resolves conflicts between requests.
pub trait Allocator: Any + Send + Sync {
    /// Grants requests, no two of which share an input or an output, and at least one if there
    /// is any. It may reorder them. `table` has a pair of numbers for each port, as far as it has
    /// been grown; they are all `u64::MAX`, and must be left so.
    fn allocate(&self, requests: &mut [Request], table: &mut Vec<[u64; 2]>, matrix: &mut Matrix);

    /// Whether it uses its [`Matrix`]. It then sees all requests; otherwise those without any
    /// conflict may be granted without it.
    fn has_state(&self) -> bool {
        false
    }
}

/// What an allocator that [has state](Allocator::has_state) keeps in each switch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Matrix {
    /// The number of inputs or of outputs, whichever is larger.
    pub size: u32,
    /// For its own use; zero at first.
    pub state: u32,
}

/// One side of a matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The requesters.
    Input,
    /// The resources.
    Output,
}

/// What became of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It lost.
    Denied,
    /// It won, and both arbiters move on.
    Granted,
    /// It won, but the arbiters stay where they are.
    GrantedQuietly,
}

/// One input asking for one output.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The input and the output, each indexed by its [`Side`].
    pub ends: [u32; 2],
    /// Its place in the order of each end's arbiter; the lowest wins.
    pub ranks: [u32; 2],
    /// Who made it, for the switch's own use.
    pub owner: u32,
    /// For an allocator without arbiters, a number that rises with the key of its output's arbiter.
    pub class: u16,
    /// Whether it should yield to requests that are not speculative.
    pub speculative: bool,
    /// The allocator's answer.
    pub verdict: Verdict,
}

impl Request {
    /// A request that is granted unless an allocator says otherwise.
    #[inline(always)]
    pub fn new(owner: usize, ends: [usize; 2], ranks: [u32; 2]) -> Self {
        let ends = ends.map(|end| end as u32);
        let (owner, verdict) = (owner as u32, Verdict::Granted);
        Self { ends, ranks, owner, class: 0, speculative: false, verdict }
    }
}

/// Notices, cheaply and erring towards yes, whether two requests share a resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contention {
    seen: u64,
    twice: u64,
}

impl Contention {
    /// Counts a request for a resource.
    #[inline(always)]
    pub fn add(&mut self, resource: usize) {
        let bit = 1 << (resource % 64);
        self.twice |= self.seen & bit;
        self.seen |= bit;
    }

    /// Whether any resource may have been asked for twice.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.twice != 0
    }

    /// Moves the requests that may share an end with another to the back. Returns where they start.
    #[inline(always)]
    pub fn gather(ends: [Self; 2], requests: &mut [Request]) -> usize {
        let mut unopposed = 0;
        for index in 0..requests.len() {
            let [input, output] = requests[index].ends.map(|end| end % 64);
            requests.swap(unopposed, index);
            unopposed += usize::from((ends[0].twice >> input | ends[1].twice >> output) & 1 == 0);
        }
        unopposed
    }
}
