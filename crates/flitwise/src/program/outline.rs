//! Going through a program without running it, to check and to count its steps.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use super::{
    ANY_SOURCE, Algorithm, Call, Code, Collective, Group, Mode, Operation, Program, Rules, Sizes,
    Step, Transfer,
};
use crate::settings::ConfigError;
use crate::units::Units;

/// What one iteration of a program holds, with sizes and times as the program gives them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outline {
    /// Where it comes from.
    pub origin: String,
    /// Whether it only imitates an application.
    pub skeleton: bool,
    /// The settings of a skeleton that no source gives, as `key = value`.
    pub guessed: Vec<String>,
    /// The number of ranks.
    pub ranks: u32,
    /// Those that send or receive.
    pub active_ranks: u32,
    /// How often it runs. None if until another job ends.
    pub iterations: Option<u64>,
    /// The steps of all ranks. A rank's part in a collective is one.
    pub steps: u64,
    /// Its sends, puts and gets.
    #[serde(flatten)]
    pub point_to_point: Volume,
    /// The receives among the steps.
    pub receives: u64,
    /// The computations among the steps.
    pub computations: u64,
    /// Their time on all ranks together.
    pub compute_ns: f64,
    /// By operation and algorithm.
    pub collectives: Vec<CollectiveOutline>,
    /// What its reader has changed or left out.
    pub notes: Vec<String>,
    /// Whether some rank signals another.
    #[serde(skip)]
    pub(crate) signals: bool,
    /// The groups with collectives in the network, by identity.
    #[serde(skip)]
    pub(crate) combined_groups: BTreeMap<u64, Group>,
}

/// Some messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Volume {
    /// How many.
    pub messages: u64,
    /// Their bytes.
    pub bytes: u64,
}

impl Volume {
    pub(crate) fn add(&mut self, Self { messages, bytes }: Self) {
        self.messages += messages;
        self.bytes = self.bytes.saturating_add(bytes);
    }
}

/// The collectives of one operation and algorithm.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CollectiveOutline {
    /// What they do.
    pub operation: Operation,
    /// How.
    pub algorithm: Algorithm,
    /// How many there are. Each counts once, however many ranks take part.
    pub calls: u64,
    /// Their buffers together, as the root or first member has them.
    pub bytes: u64,
}

/// A rank's collectives on one group: how many, and a hash of what all its members must agree on.
#[derive(Clone, Copy, Default)]
struct History {
    calls: u64,
    hash: u64,
}

struct Walk<'a> {
    outline: Outline,
    rules: &'a Rules,
    units: &'a Units,
    collectives: BTreeMap<(Operation, Algorithm), Volume>,
    /// The longest that a rank may compute and pause.
    most_ns: f64,
    /// By group, the first rank that has collectives on it, and those.
    models: FxHashMap<u64, (u32, History)>,
    /// Of the current rank.
    histories: BTreeMap<u64, History>,
    is_active: bool,
    busy_ns: f64,
}

impl Outline {
    pub(super) fn new(
        program: &Program,
        rules: &Rules,
        units: &Units,
    ) -> Result<Self, ConfigError> {
        let outline = Self {
            origin: program.origin.clone(),
            skeleton: program.guesses.is_some(),
            guessed: program.guesses.clone().unwrap_or_default(),
            ranks: program.ranks,
            iterations: rules.until.is_none().then_some(rules.iterations),
            notes: program.notes.clone(),
            ..Self::default()
        };
        let ((collectives, models, histories, is_active, busy_ns), most_ns) =
            (Default::default(), units.ns(units.latest) / 2.0);
        let mut walk = Walk {
            outline,
            rules,
            units,
            collectives,
            most_ns,
            models,
            histories,
            is_active,
            busy_ns,
        };
        let mut disagreement = None;
        for rank in 0..program.ranks {
            walk.visit_code(rank, program.code(rank, 0))?;
            disagreement = disagreement.or(walk.disagreement(rank));
            walk.outline.active_ranks += u32::from(std::mem::take(&mut walk.is_active));
            let iterations = walk.outline.iterations.unwrap_or(1) as f64;
            let ns = std::mem::take(&mut walk.busy_ns) * iterations;
            if ns > most_ns {
                let most = most_ns / 1e9;
                let problem = format!(
                    "rank {rank} computes or pauses for {:.3e} s, and the limit is {most:.0} s",
                    ns / 1e9
                );
                return Err(ConfigError::new(
                    "compute_scale",
                    problem,
                    "lower it, or `iterations`",
                ));
            }
        }
        walk.outline.notes.extend(disagreement);
        let listed = walk.collectives.into_iter().map(|((operation, algorithm), volume)| {
            CollectiveOutline { operation, algorithm, calls: volume.messages, bytes: volume.bytes }
        });
        Ok(Self { collectives: listed.collect(), ..walk.outline })
    }
}

impl Walk<'_> {
    /// Compares the rank that has been visited with earlier ones. One with fewer calls gets stuck.
    fn disagreement(&mut self, rank: u32) -> Option<String> {
        let mut found = None;
        for (group, own) in std::mem::take(&mut self.histories) {
            let &mut (first, model) = self.models.entry(group).or_insert((rank, own));
            found = found.or((own.calls == model.calls && own.hash != model.hash).then_some(first));
        }
        let what = "the operation, size, root or algorithm of a collective";
        found.map(|first| format!("ranks {first} and {rank} disagree on {what}"))
    }

    fn visit_code(&mut self, rank: u32, code: Code) -> Result<(), ConfigError> {
        let refuse = |place: String, (problem, fix): (String, &str)| {
            ConfigError::new("", format!("rank {rank}, {place}: {problem}"), fix)
        };
        match code {
            Code::Graph(graph) => (0..).zip(&graph.steps).try_for_each(|(number, step)| {
                self.visit(rank, step).map_err(|fault| refuse(graph.place(number), fault))
            }),
            Code::Calls(calls) => (1u64..).zip(calls).try_for_each(|(number, call)| match call? {
                Call::Block(step) | Call::Start(step, _) => {
                    self.visit(rank, &step).map_err(|fault| refuse(format!("call {number}"), fault))
                }
                _ => Ok(()),
            }),
        }
    }

    /// An error is a problem and its fix.
    fn visit(&mut self, rank: u32, step: &Step) -> Result<(), (String, &'static str)> {
        let outline = &mut self.outline;
        outline.steps += 1;
        if let Some(&Transfer { peer, .. }) = step.transfer() {
            self.is_active = true;
            if peer >= outline.ranks && !(peer == ANY_SOURCE && matches!(step, Step::Receive(_))) {
                let problem = format!("there is no rank {peer} among {}", outline.ranks);
                return Err((problem, "number the ranks from 0"));
            }
        }
        match *step {
            Step::Compute { ns, .. } | Step::Pause(ns) if !(0.0..f64::INFINITY).contains(&ns) => {
                return Err((format!("{ns} ns is no time"), "use a time that is not negative"));
            }
            Step::Compute { ns, .. } => {
                outline.computations += 1;
                outline.compute_ns += ns;
                self.busy_ns += self.rules.compute_ns(ns);
            }
            Step::Pause(ns) if ns > self.most_ns => {
                return Err((format!("a pause of {ns:.3e} ns outlasts any run"), "shorten it"));
            }
            Step::Pause(ns) => self.busy_ns += ns,
            Step::Send(Transfer { peer, .. }, Mode::Signal) => outline.signals |= peer != rank,
            Step::Send(Transfer { bytes, .. }, _)
            | Step::Put(Transfer { bytes, .. })
            | Step::Get(Transfer { bytes, .. }) => {
                outline.point_to_point.add(Volume { messages: 1, bytes });
                self.check_size(bytes)?;
            }
            Step::Receive(_) => outline.receives += 1,
            Step::Flush => {}
            Step::Collective(ref collective) => self.visit_collective(rank, collective)?,
        }
        Ok(())
    }

    fn check_size(&self, bytes: u64) -> Result<(), (String, &'static str)> {
        if self.rules.scaled(bytes) > self.units.largest_message() || bytes >= 1 << 62 {
            let (scale, largest) = (self.rules.scale, self.units.largest_message_text());
            let problem = format!("{bytes} B at a scale of {scale} is over {largest}");
            return Err((problem, "lower the size or `scale`"));
        }
        Ok(())
    }

    fn visit_collective(
        &mut self,
        rank: u32,
        collective: &Collective,
    ) -> Result<(), (String, &'static str)> {
        use Operation::*;
        let Collective { operation, ref group, ref sizes, root, algorithm, .. } = *collective;
        let (size, ranks) = (group.size(), self.outline.ranks);
        let Some(position) = group.position(rank) else {
            return Err((format!("the rank is not in its {operation}'s group"), "list it there"));
        };
        let fits = |list: &[u64]| list.len() == size as usize;
        let sizes_fit = match (operation, sizes) {
            (_, Sizes::Alike(_)) => true,
            (AllGather | ReduceScatter | Gather | Scatter, Sizes::Blocks(blocks)) => fits(blocks),
            (AllToAll, Sizes::Exchanged(sent, received)) => fits(sent) && fits(received),
            _ => false,
        };
        if !sizes_fit {
            let problem = format!("the sizes do not fit {operation} among {size} ranks");
            return Err((problem, "give one size, or for blocks that differ one for each member"));
        }
        let has_root = matches!(operation, Broadcast | Reduce | Gather | Scatter);
        if root >= if has_root { size } else { 1 } {
            let problem = format!("{operation} among {size} ranks has no root {root}");
            return Err((problem, "name a member of the group"));
        }
        if let Some(Err(error)) = algorithm.map(|it| operation.check(it)) {
            return Err((format!("{}; {}", error.problem, error.fix), "change the algorithm"));
        }
        let (bytes, algorithm) = (collective.buffer_bytes(), self.rules.algorithm(collective));
        self.check_size(bytes)?;
        self.is_active |= size > 1;
        let history = self.histories.entry(group.id()).or_default();
        let alike = matches!(sizes, Sizes::Alike(_)).then_some(bytes);
        history.hash = FxBuildHasher.hash_one((history.hash, operation, alike, root, algorithm));
        history.calls += 1;
        if history.calls == 1
            && !self.models.contains_key(&group.id())
            && let Some(stranger) = group.ranks().find(|&member| member >= ranks)
        {
            let problem = format!("there is no rank {stranger} among {ranks}");
            return Err((problem, "number the group's ranks from 0"));
        }
        if position == root {
            let volume = self.collectives.entry((operation, algorithm)).or_default();
            volume.add(Volume { messages: 1, bytes });
        }
        if algorithm == Algorithm::InNetwork && size > 1 {
            self.outline.combined_groups.entry(group.id()).or_insert_with(|| group.clone());
        }
        Ok(())
    }
}
