//! The service graph, with callers to the left of their callees.

use std::io::{self, Write};

use tracedebug::Call;

use super::{Picture, Text, label};

const BOX_WIDTH: usize = 190;
const BOX_HEIGHT: usize = 24;
const COLUMN: usize = BOX_WIDTH + 60;
const ROW: usize = BOX_HEIGHT + 14;

/// Each node's distance from one that nobody calls. A cycle is entered at its first node.
fn depths(nodes: usize, links: &[(usize, usize, &Call)]) -> Vec<usize> {
    let mut depths = vec![None; nodes];
    let mut queue: Vec<usize> =
        (0..nodes).filter(|&node| links.iter().all(|link| link.1 != node)).collect();
    queue.iter().for_each(|&node| depths[node] = Some(0));
    for done in 0..nodes {
        if done == queue.len() {
            queue.extend(depths.iter().position(Option::is_none));
        }
        let (node, depth) = (queue[done], *depths[queue[done]].get_or_insert(0));
        for &(_, callee, _) in links.iter().filter(|link| link.0 == node) {
            if depths[callee].is_none() {
                depths[callee] = Some(depth + 1);
                queue.push(callee);
            }
        }
    }
    depths.into_iter().flatten().collect()
}

pub(super) fn write(out: &mut dyn Write, picture: &Picture, services: &[u16]) -> io::Result<()> {
    let name = |service: u16| &*picture.services[usize::from(service)];
    let node = |service: u16| services.iter().position(|&drawn| drawn == service);
    let links: Vec<_> = picture
        .calls
        .iter()
        .filter_map(|call| Some((node(call.caller)?, node(call.callee)?, call)))
        .collect();
    let depths = depths(services.len(), &links);
    let in_column =
        |depth: usize, nodes: &[usize]| nodes.iter().filter(|&&other| other == depth).count();
    let tallest = depths.iter().map(|&depth| in_column(depth, &depths)).max().unwrap_or(0);
    let corner = |node: usize| {
        let (above, all) =
            (in_column(depths[node], &depths[..node]), in_column(depths[node], &depths));
        (2 + COLUMN * depths[node], ROW * tallest * (2 * above + 1) / (2 * all) - BOX_HEIGHT / 2)
    };
    let width = COLUMN * (depths.iter().max().unwrap_or(&0) + 1);
    writeln!(
        out,
        "<h2>Service graph</h2><svg role=\"img\" aria-label=\"Service graph\" width=\"{width}\" viewBox=\"0 0 {width} {}\">\
         <marker id=\"tip\" refX=\"8\" refY=\"4\" markerWidth=\"8\" markerHeight=\"8\" \
         markerUnits=\"userSpaceOnUse\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\" fill=\"#5b6575\"/></marker>",
        ROW * tallest,
    )?;
    for &(from, to, call) in &links {
        let ((x0, y0), (x1, y1)) = (corner(from), corner(to));
        let (x0, y0, y1) = (x0 + BOX_WIDTH, y0 + BOX_HEIGHT / 2, y1 + BOX_HEIGHT / 2);
        // A call within a column, or back to an earlier one, arrives from the right.
        let (x1, bend) =
            if x1 > x0 { (x1, x1 - 35) } else { (x1 + BOX_WIDTH, x1 + BOX_WIDTH + 35) };
        let (caller, callee) = (name(call.caller), name(call.callee));
        let class = match call.count {
            0 => "gone",
            _ if picture.slow_links.contains(&(caller, callee)) => "alarmed",
            _ => "",
        };
        writeln!(
            out,
            "<path class=\"call {class}\" marker-end=\"url(#tip)\" d=\"M{x0} {y0}C{} {y0} {bend} {y1} {x1} {y1}\">\
             <title>{} → {}: {} calls</title></path>",
            x0 + 35,
            Text(caller),
            Text(callee),
            call.count,
        )?;
    }
    for (node, &service) in services.iter().enumerate() {
        let ranks = picture.incidents.iter().filter_map(|(_, suspects)| {
            suspects.iter().position(|&suspect| suspect == name(service))
        });
        let class = ranks.min().map_or("", |rank| if rank == 0 { "first" } else { "suspect" });
        let (x, y) = corner(node);
        writeln!(
            out,
            "<g><title>{}</title><rect class=\"service {class}\" x=\"{x}\" y=\"{y}\" width=\"{BOX_WIDTH}\" \
             height=\"{BOX_HEIGHT}\" rx=\"4\"/><text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{}</text></g>",
            Text(name(service)),
            x + BOX_WIDTH / 2,
            y + 16,
            label(name(service)),
        )?;
    }
    writeln!(out, "</svg><p class=\"note\">{}</p>", picture.legends[1])
}
