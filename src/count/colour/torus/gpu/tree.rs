//! One colour's passes as a tree of rows.
//!
//! A pass is a path: its indexed rows, and then those of its hub. Passes that begin alike share nodes, and a
//! node has a list for each set of columns. A *leaf* has some lanes of one pass, and a matrix of their counts.

use std::ops::Range;

use super::abi::{Node, over};
use super::plan_words::PlanWords;
use crate::count::colour::lines::members;
use crate::count::colour::pass::Lane;
use crate::count::colour::torus::schedule::Shapes;

/// The nodes of a tree.
#[derive(Default)]
pub(super) struct Tree {
    /// By depth. Those of one depth are in the order of their parents.
    pub(super) nodes: Vec<Vec<Node>>,
    /// Where each depth is in the plan.
    starts: Vec<u32>,
}

/// Where the counts of a slot are.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// That of its leaf.
    pub(super) first_slot: u32,
    /// Its leaf's lanes, and its own number among them.
    pub(super) lanes: u8,
    pub(super) lane: u8,
}

/// How large a leaf may be.
#[derive(Clone, Copy)]
pub(super) struct LeafSize {
    /// Its own rows, from 2 to 32.
    pub(super) rows: u32,
    /// From 1 to 255.
    pub(super) lanes: usize,
}

impl Tree {
    /// The tree of `shapes`, which is also written to `plan`, and the place of each slot. Every hub has a row.
    pub(super) fn new(shapes: &Shapes, most: LeafSize, plan: &mut PlanWords) -> (Self, Vec<Place>) {
        let mut tree = Self::default();
        let mut places = vec![Place::default(); shapes.slots];
        let mut slots = 0;
        let (mut path, mut last_path) = (Vec::new(), Vec::new());
        let (mut left, mut lanes) = (Vec::new(), Vec::new());
        for shape in &shapes.shapes {
            for pass in &shape.passes {
                std::mem::swap(&mut path, &mut last_path);
                path.clear();
                path.extend(members(shape.rows).chain(pass.hub.iter().map(|&row| row.into())));
                let shared = path.iter().zip(&last_path).take_while(|(a, b)| a == b).count();
                let leaf = tree.add_path(&path, shared, pass.central_moment);

                left.clone_from(&pass.lanes);
                while !left.is_empty() {
                    let rows = take_leaf(&mut left, &mut lanes, most);
                    for (number, lane) in lanes.iter().enumerate() {
                        places[lane.slot as usize] = Place {
                            first_slot: slots,
                            lanes: lanes.len() as u8,
                            lane: number as u8,
                        };
                    }
                    tree.nodes[path.len() - 1].push(Node {
                        first_slot: slots,
                        lanes: lanes.len() as u32,
                        over_lanes: over(lanes.len() as u32),
                        rows: rows.count_ones(),
                        first_row: write_rows(rows, &lanes, plan),
                        ..leaf
                    });
                    slots += lanes.len() as u32;
                }
            }
        }
        tree.starts = tree.nodes.iter().map(|nodes| plan.add_structs(nodes)).collect();
        (tree, places)
    }

    /// Adds the inner nodes of a `path`, whose first rows are `shared` with the last. It gives the leaf, without lanes.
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

    /// The nodes at `depth` whose parents are among `parents`. The root is number 0.
    pub(super) fn children(&self, depth: usize, parents: Range<usize>) -> Range<usize> {
        let first_from =
            |parent| self.nodes[depth].partition_point(|node| (node.parent as usize) < parent);
        first_from(parents.start)..first_from(parents.end)
    }

    /// Where a node is in the plan.
    pub(super) fn position(&self, depth: usize, node: usize) -> u32 {
        self.starts[depth] + (node * size_of::<Node>() / size_of::<u32>()) as u32
    }
}

/// Makes `lanes` as many of those that are `left` as one leaf can have, and gives their own rows.
fn take_leaf(left: &mut Vec<Lane>, lanes: &mut Vec<Lane>, most: LeafSize) -> u64 {
    let mut rows = 0u64;
    lanes.clear();
    left.retain(|lane| {
        let more = rows | 1 << lane.rows[0] | 1 << lane.rows[1];
        let fits = more.count_ones() <= most.rows && lanes.len() < most.lanes;
        if fits {
            rows = more;
            lanes.push(*lane);
        }
        !fits
    });
    rows
}

/// Writes a leaf's own `rows` and its `lanes` as `finish` reads them, and gives the position of the first row.
fn write_rows(rows: u64, lanes: &[Lane], plan: &mut PlanWords) -> u32 {
    plan.add([over(rows.count_ones())]);
    let first_row = plan.add(members(rows));
    let number = |row: u8| (rows & ((1 << row) - 1)).count_ones();
    plan.add(lanes.iter().map(|&Lane { rows: [upper, lower], .. }| {
        number(upper) | number(lower) << 8 | (u32::from(lower - upper) / 2) << 16
    }));
    first_row
}
