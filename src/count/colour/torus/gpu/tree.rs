//! The passes of one colour, arranged as a tree of rows.
//!
//! A pass is a path from the root: first its indexed rows, and then the rows of its hub. Passes
//! that begin with the same rows share nodes, and each node has a list for each set of columns. A
//! leaf has some or all of the lanes of one pass, and a matrix for their counts.

use std::ops::Range;

use super::abi::{Node, reciprocal};
use super::job_words::JobWords;
use crate::count::colour::lines::members;
use crate::count::colour::pass::Lane;
use crate::count::colour::torus::schedule::Shapes;

/// The tree of rows of one colour.
#[derive(Default)]
pub(super) struct Tree {
    /// The nodes at each depth, in the order of their parents.
    pub(super) nodes: Vec<Vec<Node>>,
    /// The offset of each depth's nodes in the job buffer.
    starts: Vec<u32>,
}

/// The location of one slot's counts among the leaves' matrices.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotLocation {
    /// The [`Node::first_slot`] of the slot's leaf.
    pub(super) first_slot: u32,
    /// The number of lanes in the slot's leaf.
    pub(super) lanes: u8,
    /// The index of the slot's lane in its leaf.
    pub(super) lane: u8,
}

/// The maximum size of a leaf.
#[derive(Clone, Copy)]
pub(super) struct LeafSize {
    /// The number of distinct rows in the leaf's lanes, from 2 to 32.
    pub(super) rows: u32,
    /// The number of lanes, from 1 to 255.
    pub(super) lanes: usize,
}

impl Tree {
    /// Builds the tree of `shapes` and appends it to `words`. Returns the tree and the location of
    /// each slot. Every hub must have at least one row.
    pub(super) fn new(
        shapes: &Shapes,
        leaf_size: LeafSize,
        words: &mut JobWords,
    ) -> (Self, Vec<SlotLocation>) {
        let mut tree = Self::default();
        let mut locations = vec![SlotLocation::default(); shapes.slots];
        let mut slots = 0;
        let mut path = Vec::new();
        let mut previous_path = Vec::new();
        let mut remaining = Vec::new();
        let mut lanes = Vec::new();
        for shape in &shapes.shapes {
            for pass in &shape.passes {
                std::mem::swap(&mut path, &mut previous_path);
                path.clear();
                path.extend(members(shape.rows).chain(pass.hub.iter().map(|&row| row.into())));
                let shared = path.iter().zip(&previous_path).take_while(|(a, b)| a == b).count();
                let leaf = tree.add_path(&path, shared, pass.central_moment);

                remaining.clone_from(&pass.lanes);
                while !remaining.is_empty() {
                    let rows = take_leaf(&mut remaining, &mut lanes, leaf_size);
                    for (number, lane) in lanes.iter().enumerate() {
                        locations[lane.slot as usize] = SlotLocation {
                            first_slot: slots,
                            lanes: lanes.len() as u8,
                            lane: number as u8,
                        };
                    }
                    tree.nodes[path.len() - 1].push(Node {
                        first_slot: slots,
                        lanes: lanes.len() as u32,
                        lanes_reciprocal: reciprocal(lanes.len() as u32),
                        row_count: rows.count_ones(),
                        rows_start: write_rows(rows, &lanes, words),
                        ..leaf
                    });
                    slots += lanes.len() as u32;
                }
            }
        }
        for nodes in &tree.nodes {
            tree.starts.push(words.add_structs(nodes));
        }
        (tree, locations)
    }

    /// Adds the inner nodes of `path`, whose first `shared` rows are those of the previous path.
    /// Returns the path's leaf, which has no lanes yet and is not added.
    fn add_path(&mut self, path: &[u32], shared: usize, central_moment: u32) -> Node {
        self.nodes.resize(path.len(), Vec::new());
        let last = path.len() - 1;
        let mut parent = 0;
        for (depth, nodes) in self.nodes[..last].iter_mut().enumerate() {
            if depth >= shared {
                nodes.push(Node { parent, row: path[depth], ..Node::default() });
            }
            parent = nodes.len() as u32 - 1;
            let node = &mut nodes[parent as usize];
            node.central_moment = node.central_moment.max(central_moment);
        }
        Node { parent, row: path[last], central_moment, ..Node::default() }
    }

    /// Returns the nodes at `depth` whose parents are in `parents`. The parent of the nodes at
    /// depth 0 has the number 0.
    pub(super) fn children(&self, depth: usize, parents: Range<usize>) -> Range<usize> {
        let first_from =
            |parent| self.nodes[depth].partition_point(|node| (node.parent as usize) < parent);
        first_from(parents.start)..first_from(parents.end)
    }

    /// Returns the offset of a node in the job buffer.
    pub(super) fn offset(&self, depth: usize, node: usize) -> u32 {
        self.starts[depth] + (node * size_of::<Node>() / size_of::<u32>()) as u32
    }
}

/// Replaces `lanes` with as many of the `remaining` lanes as one leaf can hold, and removes them
/// from `remaining`. Returns the set of their rows.
fn take_leaf(remaining: &mut Vec<Lane>, lanes: &mut Vec<Lane>, leaf_size: LeafSize) -> u64 {
    let mut rows = 0u64;
    lanes.clear();
    remaining.retain(|lane| {
        let with_lane = rows | 1 << lane.rows[0] | 1 << lane.rows[1];
        let fits = with_lane.count_ones() <= leaf_size.rows && lanes.len() < leaf_size.lanes;
        if fits {
            rows = with_lane;
            lanes.push(*lane);
        }
        !fits
    });
    rows
}

/// Appends a leaf's `rows` and `lanes` to `words` in the format that `finish` reads, and returns
/// the offset of the first row.
fn write_rows(rows: u64, lanes: &[Lane], words: &mut JobWords) -> u32 {
    words.add([reciprocal(rows.count_ones())]);
    let rows_start = words.add(members(rows));
    let number = |row: u8| (rows & ((1 << row) - 1)).count_ones();
    words.add(lanes.iter().map(|&Lane { rows: [upper, lower], .. }| {
        number(upper) | number(lower) << 8 | (u32::from(lower - upper) / 2) << 16
    }));
    rows_start
}
