//! Progressive adaptive routing (Jiang, Kim and Dally, ISCA 2009).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Candidate, Detours, Hops, Outline, Query, Routing, RoutingModel, Step, Terrain, Traits,
    dragonfly, ugal,
};
use crate::ids::LinkKind;
use crate::settings::{Chosen, ConfigError, Size};

/// As `ugal`, but a packet that has set off minimally chooses once more at the second switch. On a
/// dragonfly it does so only while it is in its first group. Elsewhere every switch must have endpoints.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// By how much a detour must win, as in `ugal`. The default depends on the switch.
    threshold: Option<Size>,
    /// On a dragonfly, true by default (PAR6/2): a packet is diverted through another group, and
    /// each later group may add one local detour. If false it goes by way of a switch, on 5/2 VCs.
    local_detours: Option<bool>,
    /// The routing of the minimal path and of each half of a detour. By default, the topology's
    /// minimal routing.
    over: Option<Chosen<dyn RoutingModel>>,
}

crate::register!(dyn RoutingModel, "par", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let threshold = terrain.threshold(self.threshold.as_ref())?;
        let is_dragonflys = terrain.is_whole_dragonfly() && self.over.is_none();
        match (is_dragonflys, self.local_detours) {
            (true, None | Some(true)) => Ok(Box::new(dragonfly::Par::new(terrain, threshold)?)),
            (false, Some(true)) => Err(ConfigError::new(
                "local_detours",
                "they are taken only on a dragonfly without failures, and not `over` another routing",
                "remove this key",
            )),
            _ if !is_dragonflys && !terrain.is_direct() => Err(ConfigError::new(
                "",
                "`par` starts a path anew at its second switch, and here not all switches can start one",
                "use \"ugal\"",
            )),
            _ => {
                let ugal = ugal::build(terrain, threshold, self.over.as_ref())?;
                Ok(Box::new(Progressive::new(ugal, terrain)?))
            }
        }
    }
}

/// UGAL behind a class of VCs for a first hop, after which a packet starts afresh.
struct Progressive {
    ugal: Box<dyn Routing>,
    reference: Vec<Step>,
    /// The steps of that class, one for each kind of link on which it may be.
    first_steps: u8,
    outline: Option<Outline>,
}

impl Progressive {
    fn new(ugal: Box<dyn Routing>, terrain: &Terrain) -> Result<Self, ConfigError> {
        let (later, own) = (ugal.reference_path(), ugal.outline());
        let kinds: Vec<_> = match own {
            Some(outline) => outline.minimal.iter().take(1).collect(),
            None => (1..terrain.topology.link_kinds().len() as u8).map(LinkKind).collect(),
        };
        let first = kinds.iter().map(|&kind| Step::new(kind, 0));
        let later = later.iter().map(|step| Step { phase: step.phase + 1, ..*step });
        let reference: Vec<_> = first.chain(later).collect();
        if reference.len() >= u8::MAX.into() {
            let fix = "use one that needs fewer VCs";
            return Err(ConfigError::new("over", "this routing cannot serve as a journey", fix));
        }
        let longer = |it: Outline| Outline {
            longest: it.longest.map(|longest| Hops::of(&kinds).then(longest)),
            ..it
        };
        Ok(Self { first_steps: kinds.len() as u8, outline: own.map(longer), reference, ugal })
    }

    /// The packet as UGAL should see it.
    fn view(&self, query: &Query) -> (u32, u32, Option<u8>, u8) {
        let last_step = query.last_step.and_then(|step| step.checked_sub(self.first_steps));
        (query.destination, query.state, last_step, self.first_steps)
    }

    /// Leaves a packet free to choose again after a minimal first hop.
    fn keep_open(&self, hop: &mut Candidate) {
        let kind = hop.step.map(|step| self.reference[usize::from(step)].kind);
        let is_like = |&step: &u8| Some(self.reference[usize::from(step)].kind) == kind;
        let Some(step) = (0..self.first_steps).find(is_like) else { return };
        (hop.step, hop.state) = (Some(step), 0);
        if let Some(Outline { longest: Some(longest), .. }) = self.outline
            && hop.rest.after_first() != Hops::NONE
        {
            (hop.rest, hop.escape) = (longest, hop.rest.after_first());
        }
    }
}

impl Routing for Progressive {
    fn reference_path(&self) -> &[Step] {
        &self.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let known = candidates.len();
        query.delegate(&*self.ugal, self.view(query), candidates);
        if query.last_step.is_none() {
            let minimal = candidates[known..].iter_mut().filter(|hop| !hop.is_detour);
            minimal.for_each(|hop| self.keep_open(hop));
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn draws_ties(&self) -> bool {
        self.ugal.draws_ties()
    }

    fn waypoint(&self, hop: &Candidate) -> Option<u32> {
        let step = hop.step?.checked_sub(self.first_steps);
        self.ugal.waypoint(&Candidate { step, ..*hop })
    }

    fn outline(&self) -> Option<Outline> {
        self.outline
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let view = self.view(query);
        query.ask_as(view, candidates, |query, hops| self.ugal.fall_back(query, hops));
    }

    fn traits(&self) -> Traits {
        let traits = self.ugal.traits();
        Traits { detours: traits.detours.max(Detours::FromSecondSwitch), ..traits }
    }

    fn warning(&self) -> Option<String> {
        self.ugal.warning()
    }
}
