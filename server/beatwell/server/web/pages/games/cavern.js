/** The sonar cave's map. A place is [x, y] in tiles, with x to the right. */

const MAP = `
#####################
#@..#.......#.......#
#...#.##.##.#.##.##.#
#.......#.....#...#.#
##.###..#.###.#.y...#
#....#.##...#...###.#
#.##.....#.e..#.....#
#..#.###.#..#.###.###
#..#...#....#.......#
#....#...##...#.#..>#
#####################`
  .trim()
  .split("\n");

export const SIZE = [MAP[0].length, MAP.length];
export const STEPS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };

const RAYS = 180;

export const plus = ([x, y], [dx, dy]) => [x + dx, y + dy];
export const offset = ([x, y], [toX, toY]) => [toX - x, toY - y];
export const distance = (from, to) => Math.hypot(...offset(from, to));
export const isRock = ([x, y]) => MAP[y][x] === "#";
export const neighbours = (place) => Object.values(STEPS).map((step) => plus(place, step)).filter((to) => !isRock(to));

export function find(letter) {
  const y = MAP.findIndex((row) => row.includes(letter));
  return [MAP[y].indexOf(letter), y];
}

/** Every tile in sight, the walls that end the view included. */
export function inSight(from) {
  const seen = new Map();
  for (let ray = 0; ray < RAYS; ray++) {
    const heading = [Math.cos, Math.sin].map((wave) => wave((2 * Math.PI * ray) / RAYS));
    for (let tiles = 0, place = from; !isRock(place); tiles += 0.2) {
      place = plus(from, heading.map((share) => Math.round(share * tiles)));
      seen.set(String(place), place);
    }
  }
  return [...seen.values()];
}

/** The first step of a shortest way, found by spreading out from the goal. */
export function stepToward(from, goal) {
  const reached = new Map([[String(goal), goal]]);
  for (const place of reached.values()) {
    if (distance(place, from) <= 1) return place;
    for (const next of neighbours(place)) reached.set(String(next), next);
  }
  return from;
}
