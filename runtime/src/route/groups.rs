//! Decides which tools are sent together.

use std::borrow::Cow;

use super::class::{ClassId, Role};
use super::scorer::meaning::{add, dot, normalize};
use super::scorer::model::Scorer;

/// A toolset of up to this size, about 3,700 tokens, is one group...
const WHOLE_BYTES: u64 = 16_000;
/// ...and a larger one is split into groups of up to this size.
const GROUP_BYTES: u64 = 12_000;
/// Clustering takes quadratic time, so more tools than this are first cut into blocks.
const BLOCK_TOOLS: usize = 160;
/// How many steps find the axis along which tools differ most.
const AXIS_STEPS: usize = 6;

/// Tools that a task is likely to need together.
#[derive(Clone, Debug)]
pub struct Group {
    /// The class of their toolset.
    pub toolset: ClassId,
    /// Their classes.
    pub tools: Cow<'static, [ClassId]>,
    /// The size of their definitions.
    pub bytes: u64,
}

struct Tool {
    class: ClassId,
    toolset: ClassId,
    bytes: u64,
    meaning: Vec<f32>,
}

/// The groups of the tools among these classes.
pub(super) fn group(classes: impl Iterator<Item = (ClassId, Role)>, scorer: &Scorer) -> Vec<Group> {
    let tools = classes.filter_map(|(class, role)| {
        let Role::Tool { toolset, bytes } = role else {
            return None;
        };
        let signed_bytes = scorer.direction(class).iter();
        let mut meaning: Vec<f32> = signed_bytes.map(|&it| f32::from(it as i8)).collect();
        normalize(&mut meaning);
        Some(Tool {
            class,
            toolset,
            bytes: bytes.into(),
            meaning,
        })
    });
    let (mut tools, mut groups): (Vec<_>, _) = (tools.collect(), Vec::new());
    for tools in tools.chunk_by_mut(|a, b| a.toolset == b.toolset) {
        if tools.iter().map(|tool| tool.bytes).sum::<u64>() <= WHOLE_BYTES {
            groups.push(group_of(tools.iter()));
        } else {
            centre(tools);
            split(tools, &mut groups);
        }
    }
    groups
}

fn group_of<'a>(tools: impl Iterator<Item = &'a Tool> + Clone) -> Group {
    Group {
        toolset: tools.clone().next().map_or(ClassId(0), |tool| tool.toolset),
        bytes: tools.clone().map(|tool| tool.bytes).sum(),
        tools: tools.map(|tool| tool.class).collect(),
    }
}

/// Takes away what all the tools of a server have in common.
fn centre(tools: &mut [Tool]) {
    let (mut sum, count) = (vec![0.0; tools[0].meaning.len()], tools.len() as f32);
    tools
        .iter()
        .for_each(|tool| add(&mut sum, &tool.meaning, 1.0));
    for tool in tools {
        add(&mut tool.meaning, &sum, -1.0 / count);
        normalize(&mut tool.meaning);
    }
}

/// Halves the tools along their first principal component, until there are few enough to cluster.
fn split(tools: &mut [Tool], groups: &mut Vec<Group>) {
    if tools.len() <= BLOCK_TOOLS {
        return groups.extend(cluster(tools));
    }
    let mut axis = tools[0].meaning.clone();
    for _ in 0..AXIS_STEPS {
        let positions: Vec<_> = tools.iter().map(|tool| dot(&tool.meaning, &axis)).collect();
        let mean = positions.iter().sum::<f32>() / tools.len() as f32;
        axis.fill(0.0);
        (tools.iter().zip(positions))
            .for_each(|(tool, at)| add(&mut axis, &tool.meaning, at - mean));
        normalize(&mut axis);
    }
    tools.sort_by_cached_key(|tool| (dot(&tool.meaning, &axis) * 1e6) as i32);
    let (first, second) = tools.split_at_mut(tools.len() / 2);
    split(first, groups);
    split(second, groups);
}

/// Clusters by average linkage: joins the most alike groups, while they are alike at all and fit.
fn cluster(tools: &[Tool]) -> impl Iterator<Item = Group> {
    // `cosines[a][b]` is the mean over two groups, for `b < a`.
    let row = |(a, tool): (usize, &Tool)| {
        tools[..a]
            .iter()
            .map(|b| dot(&tool.meaning, &b.meaning))
            .collect()
    };
    let mut cosines: Vec<Vec<f32>> = tools.iter().enumerate().map(row).collect();
    let mut members: Vec<Vec<&Tool>> = tools.iter().map(|tool| vec![tool]).collect();
    let mut sizes: Vec<u64> = tools.iter().map(|tool| tool.bytes).collect();
    loop {
        let (mut best, mut pair) = (0.0, None);
        for (a, row) in cosines.iter().enumerate() {
            for (b, &cosine) in row.iter().enumerate() {
                if cosine > best && sizes[a] + sizes[b] <= GROUP_BYTES {
                    (best, pair) = (cosine, Some((a, b)));
                }
            }
        }
        let Some((gone, kept)) = pair else { break };
        let share = members[gone].len() as f32 / (members[gone].len() + members[kept].len()) as f32;
        for other in (0..members.len()).filter(|&other| other != gone && other != kept) {
            let joined = cosines[gone.max(other)][gone.min(other)];
            let own = &mut cosines[kept.max(other)][kept.min(other)];
            *own += share * (joined - *own);
        }
        cosines.remove(gone);
        cosines[gone..]
            .iter_mut()
            .for_each(|row| _ = row.remove(gone));
        let (tools, size) = (members.remove(gone), sizes.remove(gone));
        members[kept].extend(tools);
        sizes[kept] += size;
    }
    members.into_iter().map(|tools| group_of(tools.into_iter()))
}
