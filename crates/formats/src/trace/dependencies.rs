//! What a rank's steps wait for, before they become a graph.

use std::iter::successors;

use flitwise::program::Awaits;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Dependency {
    pub step: u32,
    pub awaits: Awaits,
    pub earlier: u32,
}

/// One of so many steps that waits for itself, if there is one. It may reorder the dependencies.
pub fn step_in_cycle(steps: usize, dependencies: &mut [Dependency]) -> Option<u32> {
    if dependencies.iter().all(|it| it.earlier < it.step) {
        return None;
    }
    dependencies.sort_unstable_by_key(|it| (it.earlier, it.step));
    let mut needs = vec![0u32; steps];
    dependencies.iter().for_each(|it| needs[it.step as usize] += 1);
    let mut ready: Vec<u32> = (0..).zip(&needs).filter(|it| *it.1 == 0).map(|it| it.0).collect();
    while let Some(done) = ready.pop() {
        let first = dependencies.partition_point(|it| it.earlier < done);
        for it in dependencies[first..].iter().take_while(|it| it.earlier == done) {
            needs[it.step as usize] -= 1;
            ready.extend((needs[it.step as usize] == 0).then_some(it.step));
        }
    }
    // Each step that is left waits for another such, so a long enough walk ends in a cycle.
    let unmet = dependencies.iter().filter(|it| needs[it.earlier as usize] > 0);
    let blockers: FxHashMap<_, _> = unmet.map(|it| (it.step, it.earlier)).collect();
    let first = blockers.keys().min().copied();
    successors(first, |step| blockers.get(step).copied()).nth(blockers.len())
}
