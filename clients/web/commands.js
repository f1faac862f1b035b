/** Every command as a method. None waits for the server. A name is a string, or the id that the project gives it. */
export class Commands {
  #route;

  /** @param {(address: string, args: Array<number | boolean | string>) => void} route where commands go */
  constructor(route) {
    this.#route = route;
  }

  /** Any command, by its OSC address. */
  send(address, ...args) {
    this.#route(address, args);
  }

  /** The same commands, run on that beat: `client.at(64).setTerrain("sea")`. */
  at(beat) {
    return new Commands((address, args) => this.send("/at", beat, address, ...args));
  }

  /** The same commands, run on the next beat. */
  nextBeat() {
    return new Commands((address, args) => this.send(`/next/beat${address}`, ...args));
  }

  /** The same commands, run on the next bar line. */
  nextBar() {
    return new Commands((address, args) => this.send(`/next/bar${address}`, ...args));
  }

  /** A negative beat gives a count-in. */
  start(track = 1, beat = 0, speed = 1) { this.send("/beat/start", track, beat, speed); }
  stop() { this.send("/beat/stop"); }
  pause() { this.send("/beat/pause"); }
  resume() { this.send("/beat/resume"); }
  seek(beat) { this.send("/beat/seek", beat); }
  setSpeed(multiplier) { this.send("/beat/speed", multiplier); }
  setBpm(bpm) { this.send("/beat/bpm", bpm); }
  setTerrain(name) { this.send("/terrain", name); }
  setFever(on) { this.send("/fever", Boolean(on)); }

  /** Replaces the boundaries. Takes `{16: "burrow", 32: "sea"}`, a Map, or [beat, name] pairs. */
  setZones(terrainByBeat) {
    const zones = Symbol.iterator in terrainByBeat ? [...terrainByBeat] : Object.entries(terrainByBeat);
    this.send("/zones", ...zones.flatMap(([beat, name]) => [Number(beat), name]));
  }

  startAmbience(name = "cave") { this.send("/ambience/start", name); }
  stopAmbience() { this.send("/ambience/stop"); }
  pauseAmbience() { this.send("/ambience/pause"); }
  resumeAmbience() { this.send("/ambience/resume"); }
  setTension(target) { this.send("/tension", target); }
  /** Adds or moves a hunter, in tiles from the player. Fine at frame rate. */
  setHunter(id, kind, dx, dy, alert = false) { this.send("/hunter", id, kind, dx, dy, Boolean(alert)); }
  /** One, or all. */
  removeHunter(id) { this.send("/hunter/remove", ...given(id)); }
  ping(...distances) { this.send("/ping", ...distances); }
  /** A ping whose echoes come from each wall's side. A wall is [dx, dy]. */
  pingWalls(walls) { this.send("/ping/walls", ...[...walls].flat()); }
  setFlashlight(on) { this.send("/flashlight", Boolean(on)); }
  death() { this.send("/death"); }

  play(name, gain = 1, pan = 0, semitones = 0) { this.send("/play", name, gain, pan, semitones); }
  /** Plays a sound, panned and attenuated by its position. */
  place(name, dx, dy) { this.send("/place", name, dx, dy); }
  setParam(name, value) { this.send("/param", name, value); }
  setBed(name, gain) { this.send("/bed", name, gain); }
  /** Of a bus, or of a part of the music. */
  setVolume(name, gain) { this.send("/volume", name, gain); }
  muffle(hz, seconds) { this.send("/muffle", hz, ...given(seconds)); }
  /** Silence and a fresh state. The latency stays. */
  reset() { this.send("/reset"); }

  /** The delay between the device and the ear. */
  setLatency(ms) { this.send("/latency", ms); }
  startCalibration() { this.send("/calibrate/start"); }
  stopCalibration() { this.send("/calibrate/stop"); }
}

const given = (value) => (value === undefined || value === null ? [] : [value]);
