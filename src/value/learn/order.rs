//! The order of an object's members, when each sample leaves out its nulls.

use std::collections::{HashMap, VecDeque};

use super::learner::property;
use super::table::SampleRows;
use crate::json::Field;

/// An object with more names than this is a map.
const MOST_MEMBERS: usize = 1000;

/// The names of all the objects, in an order that suits each. Where no object has two of them
/// together, the alphabet decides if the objects follow it, and else the order of the columns.
pub fn merged_names(objects: &[Vec<Field>], table: &SampleRows) -> Option<Vec<String>> {
    let name_of = |field: &Field| String::from_utf8_lossy(&field.0).into_owned();
    let queues = objects.iter().map(|fields| fields.iter().map(name_of));
    let mut queues: Vec<VecDeque<String>> = queues.map(Iterator::collect).collect();
    // For each name, how many objects have another before it that is still to be placed.
    let mut waiting: HashMap<String, usize> = HashMap::new();
    for queue in &queues {
        for (index, name) in queue.iter().enumerate() {
            *waiting.entry(name.clone()).or_default() += usize::from(index > 0);
        }
    }
    if waiting.len() > MOST_MEMBERS {
        return None;
    }
    let properties: Vec<String> = table.names.iter().map(|name| property(name)).collect();
    let column = |name: &str| {
        let wanted = property(name);
        properties.iter().position(|known| *known == wanted)
    };
    let columns: HashMap<String, Option<usize>> = waiting
        .keys()
        .map(|name| (name.clone(), column(name)))
        .collect();

    let mut names: Vec<String> = Vec::new();
    loop {
        let heads = queues.iter().filter_map(VecDeque::front);
        let Some(next) = heads.min_by_key(|name| (waiting[*name], columns[*name])) else {
            break;
        };
        names.push(next.clone());
        for queue in &mut queues {
            while queue.front().is_some_and(|head| names.contains(head)) {
                queue.pop_front();
                if let Some(count) = queue.front().and_then(|head| waiting.get_mut(head)) {
                    *count -= 1;
                }
            }
        }
    }
    let is_alphabetical = |fields: &Vec<Field>| fields.is_sorted_by_key(|field| &field.0);
    if objects.iter().all(is_alphabetical) {
        names.sort();
    }
    Some(names)
}
