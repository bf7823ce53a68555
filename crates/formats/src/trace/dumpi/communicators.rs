//! Rebuilding communicators. Their handles are each rank's own, and a split depends on what all
//! ranks said, so the calls that make them are played through beforehand.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::program::Group;
use rustc_hash::FxHashMap;

use super::groups::{self, Groups};
use super::records::Record;
use super::{Outcome, unmade};

const NULL: i32 = 1;
pub const WORLD: i32 = 2;
const SELF: i32 = 3;

#[derive(Clone)]
pub struct Communicator {
    /// The same on all its ranks.
    pub context: u32,
    pub group: Group,
    /// Of a Cartesian one.
    sides: Arc<[i32]>,
}

impl Communicator {
    /// The position of one of its ranks.
    pub fn check(&self, rank: i32) -> Outcome<u32> {
        let position = u32::try_from(rank).ok().filter(|&it| it < self.group.size());
        position
            .ok_or_else(|| format!("a communicator of {} has no rank {rank}", self.group.size()))
    }
}

/// A rank's communicators, by handle.
pub type Handles = FxHashMap<i32, Communicator>;

pub fn find<'a>(handles: &'a Handles, handle: i32, noun: &str) -> Outcome<&'a Communicator> {
    handles.get(&handle).ok_or_else(|| unmade(noun, handle))
}

pub fn predefined(rank: u32, ranks: u32) -> Handles {
    let of = |context, group| Communicator { context, group, sides: Arc::default() };
    [(WORLD, of(0, Group::all(ranks))), (SELF, of(1, Group::strided(rank, 1, 1)))]
        .into_iter()
        .collect()
}

/// The handles of the old and the new communicator, if a call makes one.
pub fn creation(record: &Record) -> Option<(i32, i32)> {
    match (record.name, &record.numbers[..]) {
        ("Comm_dup" | "Comm_create" | "Comm_split" | "Cart_create", &[old, .., new])
        | ("Cart_sub" | "Graph_create", &[_, old, .., new]) => Some((old, new)),
        _ => None,
    }
}

/// Whether a call bears on the members of a communicator.
pub fn is_relevant(record: &Record) -> bool {
    creation(record).is_some() || groups::is_made_by(record)
}

/// One rank's way through those calls.
pub struct Caller<'a> {
    file: &'a Path,
    calls: VecDeque<Record>,
    communicators: Handles,
    groups: Groups,
    /// What each creation gave it.
    made: Vec<Option<Communicator>>,
}

/// What a rank says in a creation. Those of one colour form a communicator, in the order of their keys.
struct Wish {
    colour: Option<i64>,
    key: i64,
    sides: Arc<[i32]>,
}

impl<'a> Caller<'a> {
    pub fn new(file: &'a Path, calls: VecDeque<Record>, rank: u32, ranks: u32) -> Self {
        let groups = Groups::predefined();
        Self { file, calls, communicators: predefined(rank, ranks), groups, made: Vec::new() }
    }

    fn wish(&self, call: &Record, rank: u32, parent: &Communicator) -> Outcome<Wish> {
        let position = parent.group.position(rank).unwrap_or_default();
        let mut wish = Wish { colour: Some(0), key: position.into(), sides: Arc::default() };
        match (call.name, &call.numbers[..]) {
            (_, &[.., NULL]) => wish.colour = None,
            ("Comm_dup", _) => wish.sides.clone_from(&parent.sides),
            ("Cart_create", _) => wish.sides = call.list(0).into(),
            ("Comm_split", &[_, colour, key, _]) => {
                (wish.colour, wish.key) = (Some(colour.into()), key.into())
            }
            ("Comm_create", &[_, group, _]) => {
                let seat =
                    self.groups.get(group)?.and_then(|it| Some((it.rank(0), it.position(rank)?)));
                (wish.colour, wish.key) =
                    (seat.map(|it| it.0.into()), seat.map_or(0, |it| it.1.into()));
            }
            ("Cart_sub", _) => {
                // The last axis runs fastest. Ranks stay together if they differ only along kept ones.
                let (mut stride, mut colour) = (1i64, 0);
                let axes = parent.sides.iter().zip(call.list(0));
                for (&side, &is_kept) in axes.clone().rev() {
                    if is_kept == 0 {
                        colour += i64::from(position) / stride % i64::from(side.max(1)) * stride;
                    }
                    stride = stride.saturating_mul(side.max(1).into());
                }
                wish.sides = axes.filter(|it| *it.1 != 0).map(|it| *it.0).collect();
                wish.colour = Some(colour);
            }
            _ => {}
        }
        Ok(wish)
    }

    /// Goes on to its next creation, and returns the communicator in which that is and its wish.
    fn run(&mut self, rank: u32) -> Result<Option<(Communicator, Wish)>, ConfigError> {
        while let Some(call) = self.calls.front() {
            let refuse = |problem| call.refuse(self.file, problem);
            if let Some((old, _)) = creation(call) {
                let parent = find(&self.communicators, old, "communicator").map_err(refuse)?;
                return Ok(Some((parent.clone(), self.wish(call, rank, parent).map_err(refuse)?)));
            }
            self.groups.follow(call, &self.communicators).map_err(refuse)?;
            self.calls.pop_front();
        }
        Ok(None)
    }

    fn receive(&mut self, made: Option<Communicator>) {
        let handle = self.calls.pop_front().as_ref().and_then(creation).map(|(_, new)| new);
        self.communicators.extend(handle.zip(made.clone()));
        self.made.push(made);
    }
}

/// By rank, what each of its creations gives it.
pub fn resolve(mut callers: Vec<Caller>) -> Result<Vec<Vec<Option<Communicator>>>, ConfigError> {
    let mut runnable: VecDeque<u32> = (0..callers.len() as u32).collect();
    let (mut meetings, mut contexts) = (FxHashMap::<_, Vec<(u32, Wish)>>::default(), 2..);
    while let Some(rank) = runnable.pop_front() {
        let Some((parent, wish)) = callers[rank as usize].run(rank)? else { continue };
        let meeting = meetings.entry((parent.context, parent.group.rank(0))).or_default();
        meeting.push((rank, wish));
        if meeting.len() < parent.group.size() as usize {
            continue;
        }
        let mut wishes = std::mem::take(meeting);
        wishes.sort_by_key(|(rank, wish)| (wish.key, parent.group.position(*rank)));
        let mut by_colour = BTreeMap::<_, Vec<_>>::new();
        wishes.into_iter().for_each(|it| by_colour.entry(it.1.colour).or_default().push(it));
        for ((colour, members), context) in by_colour.into_iter().zip(&mut contexts) {
            let group = colour.and_then(|_| Group::listed(members.iter().map(|it| it.0).collect()));
            for (rank, Wish { sides, .. }) in members {
                let made = group.clone().map(|it| Communicator {
                    context,
                    group: it.distinct(context),
                    sides,
                });
                callers[rank as usize].receive(made);
                runnable.push_back(rank);
            }
        }
    }
    match callers.iter().find_map(|it| Some((it.file, it.calls.front()?))) {
        Some((file, call)) => {
            Err(call.refuse(file, "not every rank of its communicator makes this call"))
        }
        None => Ok(callers.into_iter().map(|caller| caller.made).collect()),
    }
}
