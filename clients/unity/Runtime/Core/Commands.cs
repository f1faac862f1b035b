using System;
using System.Collections.Generic;
using System.Linq;

namespace Beatwell
{
    /// <summary>
    /// Every command of the protocol as a method. None of them waits for the server. Some chain:
    /// <c>client.At(64).SetTerrain("sea")</c>.
    /// </summary>
    public abstract class Commands
    {
        /// <summary>Any command, by its OSC address.</summary>
        public abstract void Send(string address, params object[] args);

        /// <summary>Replaces the boundaries, each of which is played into.</summary>
        public void SetZones(IEnumerable<Zone> zones) =>
            Send("/zones", zones.SelectMany(zone => new object[] { zone.Beat, zone.Terrain }).ToArray());

        /// <summary>The ping, and echoes from the nearest walls.</summary>
        public void Ping(params double[] distances) => Send("/ping", distances.Cast<object>().ToArray());

        /// <summary>A ping whose echoes come from each wall's side.</summary>
        public void PingWalls(IEnumerable<Wall> walls) =>
            Send("/ping/walls", walls.SelectMany(wall => new object[] { wall.Dx, wall.Dy }).ToArray());

        /// <summary>Places many emitters at once. Each place is x, y and z.</summary>
        public void MoveEmitters(IEnumerable<KeyValuePair<string, double[]>> placeById) => Send("/emitters/move", placeById
            .SelectMany(each => new object[] { each.Key, each.Value[0], each.Value[1], each.Value[2] }).ToArray());

        // generated: methods, by `make references`

        /// <summary>Runs a list of commands from the project, in order and on one frame.</summary>
        public void RunAction(Name name) => Send("/action", name);

        /// <summary>Extra delay between device and ear. Moves polls, events and judgement, never the audio.</summary>
        public void SetLatency(double ms) => Send("/latency", ms);

        /// <summary>Plays clicks to tap along to.</summary>
        public void StartCalibration() => Send("/calibrate/start");

        /// <summary>Stops the clicks.</summary>
        public void StopCalibration() => Send("/calibrate/stop");

        /// <summary>A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on. With no
        /// name, the project's default ambience.</summary>
        public void StartAmbience(Name name = default(Name)) => Send("/ambience/start", Given(name.Value));

        /// <summary>Ends the run and fades its beds.</summary>
        public void StopAmbience() => Send("/ambience/stop");

        /// <summary>Fades all beds and freezes the run's timers.</summary>
        public void PauseAmbience() => Send("/ambience/pause");

        /// <summary>Ends the pause.</summary>
        public void ResumeAmbience() => Send("/ambience/resume");

        /// <summary>Tension follows the larger of this and the hunters' value.</summary>
        public void SetTension(double target) => Send("/tension", target);

        /// <summary>As /tension, but it never starts a run. A scene uses it.</summary>
        public void SetAmbienceTension(double target) => Send("/ambience/tension", target);

        /// <summary>Adds or moves a hunter, in tiles from the player, +dx to the right and +dy ahead. Fine at
        /// frame rate.</summary>
        public void SetHunter(int id, Name kind, double dx, double dy, bool alert = false) =>
            Send("/hunter", id, kind, dx, dy, alert);

        /// <summary>Removes one hunter, or all.</summary>
        public void RemoveHunter(int? id = null) => Send("/hunter/remove", Given(id));

        /// <summary>Plays a sound, panned and attenuated by position.</summary>
        public void Place(Name name, double dx, double dy) => Send("/place", name, dx, dy);

        /// <summary>The switch sounds when it changes. There is a hiss while it is off.</summary>
        public void SetFlashlight(bool on) => Send("/flashlight", on);

        /// <summary>Closes the muffle. No hunters or scares until /ambience/start.</summary>
        public void Death() => Send("/death");

        /// <summary>Plays a sound on an emitter, which exists from its first mention, from a time in the
        /// sound. A loop that it already plays goes on.</summary>
        public void PlayEmitter(Name id, Name name, double gain = 1, double semitones = 0, double fromSeconds = 0) =>
            Send("/emitter/play", id, name, gain, semitones, fromSeconds);

        /// <summary>Plays a sound at a place, with no emitter to keep.</summary>
        public void PlayOneshot(Name name, double x, double y, double z = 0, double gain = 1) =>
            Send("/oneshot", name, x, y, z, gain);

        /// <summary>Places an emitter. Fine at frame rate. Until its first move it plays flat.</summary>
        public void MoveEmitter(Name id, double x, double y, double z = 0) => Send("/emitter/move", id, x, y, z);

        /// <summary>Teleports an emitter, with no glide and no Doppler.</summary>
        public void JumpEmitter(Name id, double x, double y, double z = 0) => Send("/emitter/jump", id, x, y, z);

        /// <summary>Points the cones of an emitter's sounds, in degrees, as /listener does. Fine at frame
        /// rate.</summary>
        public void FaceEmitter(Name id, double heading, double pitch = 0) => Send("/emitter/face", id, heading, pitch);

        /// <summary>Sends an emitter's sounds to a room, at that send or else at their own. With no name,
        /// each goes to its own reverb again.</summary>
        public void SetEmitterReverb(Name id, Name name = default(Name), double? send = null) =>
            Send("/emitter/reverb", Given(id, name.Value, send));

        /// <summary>Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to
        /// 1). The value is clamped.</summary>
        public void SetEmitter(Name id, string key, double value, double seconds = 0) =>
            Send("/emitter/set", id, key, value, seconds);

        /// <summary>Gives an emitter its own value of a parameter, in place of the global one. Fine at frame
        /// rate.</summary>
        public void SetEmitterParam(Name id, Name name, Mark value) => Send("/emitter/param", id, name, value);

        /// <summary>Holds an emitter's sounds, which later go on from where they were.</summary>
        public void PauseEmitter(Name id, bool on) => Send("/emitter/pause", id, on);

        /// <summary>Fades out all of an emitter's sounds.</summary>
        public void StopEmitter(Name id, double seconds = 0) => Send("/emitter/stop", id, seconds);

        /// <summary>Lets go of an emitter's sounds. A loop with something after it ends its turn and goes on
        /// to that. Other loops fade over their `release`, a scatter stops, and one-shots ring out.</summary>
        public void ReleaseEmitter(Name id) => Send("/emitter/release", id);

        /// <summary>Releases an emitter, and forgets it once it is silent. Send it when the emitter's owner
        /// goes.</summary>
        public void FreeEmitter(Name id) => Send("/emitter/free", id);

        /// <summary>Stops and forgets one emitter, or all.</summary>
        public void RemoveEmitter(Name id = default(Name)) => Send("/emitter/remove", Given(id.Value));

        /// <summary>Places the listener. At heading 0 it faces +y, with +x on its right and +z up. Angles are
        /// in degrees: the heading turns clockwise, positive pitch looks up, and positive roll drops the
        /// right ear.</summary>
        public void MoveListener(double x, double y, double z = 0, double heading = 0, double pitch = 0, double roll = 0) =>
            Send("/listener", x, y, z, heading, pitch, roll);

        /// <summary>Teleports the listener, with no glide and no Doppler. It faces as it did.</summary>
        public void JumpListener(double x, double y, double z = 0) => Send("/listener/jump", x, y, z);

        /// <summary>The folder of localized/ whose files stand in, from the next play on. With no name, none
        /// does.</summary>
        public void SetLanguage(Name name = default(Name)) => Send("/language", Given(name.Value));

        /// <summary>Plays an instrument until the same note comes with velocity 0.</summary>
        public void PlayNote(Name name, double midi, double velocity) => Send("/note", name, midi, velocity);

        /// <summary>Four or more taps set the tempo. While the music is stopped, they set that of the next
        /// start.</summary>
        public void TapTempo(double age = 0) => Send("/beat/tap", age);

        /// <summary>A track that is launched keeps the tempo that is playing.</summary>
        public void HoldTempo(bool on) => Send("/beat/hold", on);

        /// <summary>Hurries or drags the music by that share of its tempo, until it is sent 0 or the music
        /// jumps. It bends the pitch of a recording, like a hand on a turntable.</summary>
        public void Nudge(double share) => Send("/beat/nudge", share);

        /// <summary>Clicks on the `cue` bus while music plays, with the bar line accented.</summary>
        public void SetMetronome(bool on) => Send("/metronome", on);

        /// <summary>Joins or leaves Ableton Link.</summary>
        public void SetLink(bool on) => Send("/link", on);

        /// <summary>Moves a setting, such as world.gain, clamped to its range. Snapshots are laid over it.</summary>
        public void SetSetting(Name setting, double value, double? seconds = null) =>
            Send("/set", Given(setting, value, seconds));

        /// <summary>Gives a setting the project's value again. The gain of a part then follows its tracks
        /// again.</summary>
        public void UnsetSetting(Name setting, double? seconds = null) => Send("/unset", Given(setting, seconds));

        /// <summary>Fades a snapshot to an amount, in its own time unless told. 0 takes it off.</summary>
        public void SetSnapshot(Name name, double amount = 1, double? seconds = null) =>
            Send("/snapshot", Given(name, amount, seconds));

        /// <summary>Sets the player's volume of a bus, or of a part of the music. No setting or snapshot
        /// overrides it.</summary>
        public void SetVolume(Name name, double gain, double? seconds = null) =>
            Send("/volume", Given(name, gain, seconds));

        /// <summary>Silences a bus or a part, and keeps its volume.</summary>
        public void Mute(Name name, bool on) => Send("/mute", name, on);

        /// <summary>While any bus or part is soloed, only those are heard, with their reverb.</summary>
        public void Solo(Name name, bool on) => Send("/solo", name, on);

        /// <summary>Takes every solo off.</summary>
        public void Unsolo() => Send("/unsolo");

        /// <summary>Holds the sounds on a bus and below it, which later go on from where they were. So does
        /// the beat, if the music is there.</summary>
        public void PauseBus(Name name, bool on) => Send("/bus/pause", name, on);

        /// <summary>Fades out the sounds, beds, loops and music on a bus and below it, for good.</summary>
        public void StopBus(Name name, double seconds = 0.02) => Send("/bus/stop", name, seconds);

        /// <summary>Silence at once, tails too, and nothing waits any longer. Faders, settings and snapshots
        /// stay.</summary>
        public void Panic() => Send("/panic");

        /// <summary>Moves the low-pass over everything.</summary>
        public void Muffle(double hz, double? seconds = null) => Send("/muffle", Given(hz, seconds));

        /// <summary>Makes placed sounds binaural, with a short crossfade. Music and sounds with no place are
        /// untouched.</summary>
        public void SetHeadphones(bool on) => Send("/headphones", on);

        /// <summary>Goes to a track by the first of the `transitions` that fits, or else crossfades at once,
        /// over `seconds` or 1 s. It waits at least until `at`. Naming the track that plays only calls off a
        /// transition that waits.</summary>
        public void Music(Name track, double? seconds = null, string at = null) =>
            Send("/music", Given(track, seconds, at));

        /// <summary>Starts a loop on the next bar line, in place of any other on its bus. With no music
        /// playing it starts the clock at once, at its own tempo.</summary>
        public void StartLoop(Name name) => Send("/loop/start", name);

        /// <summary>Stops a loop, or those on a bus and below it, on the next bar line. The clock goes on.</summary>
        public void StopLoop(Name name) => Send("/loop/stop", name);

        /// <summary>Goes to where the music would be, had it run on from one beat to the other: round its
        /// loop, or to its end. Starts the track first if another is playing. What waits for a beat goes on
        /// waiting, and so does /music.</summary>
        public void Rejoin(double from, double to, Name track = default(Name)) =>
            Send("/beat/rejoin", Given(from, to, track.Value));

        /// <summary>Asks for /event/emitter: when the emitter's last sound ends, or at once if it has none.</summary>
        public void AwaitEmitter(Name id) => Send("/emitter/await", id);

        /// <summary>Changes terrain now, and drops the track's own plan.</summary>
        public void SetTerrain(Name name) => Send("/terrain", name);

        /// <summary>Opens the low-pass, and adds a harmony and an arpeggio.</summary>
        public void SetFever(bool on) => Send("/fever", on);

        /// <summary>Silence and a fresh state, back at the seed. Subscriptions and latency stay.</summary>
        public void Reset() => Send("/reset");

        /// <summary>Plays a sound. Gain 0 plays nothing.</summary>
        public void Play(Name name, double gain = 1, double pan = 0, double semitones = 0) =>
            Send("/play", name, gain, pan, semitones);

        /// <summary>Fades out every play of a sound: on emitters and in containers too.</summary>
        public void StopSound(Name name, double seconds = 0) => Send("/stop", name, seconds);

        /// <summary>Sets a parameter that sounds and beds follow: to a label, or to a number, clamped to its
        /// range.</summary>
        public void SetParam(Name name, Mark value) => Send("/param", name, value);

        /// <summary>Fades a continuous sound in or out.</summary>
        public void SetBed(Name name, double gain) => Send("/bed", name, gain);

        /// <summary>Starts a track from that beat, with its own loop and plan of terrains. Negative beats are
        /// a count-in. Ends fever and drops pending /at.</summary>
        public void Start(Name track = default(Name), double beat = 0, double speed = 1) =>
            Send("/beat/start", track.Value ?? 1, beat, speed);

        /// <summary>Starts a track from that beat, with its own loop and plan of terrains. Negative beats are
        /// a count-in. Ends fever and drops pending /at.</summary>
        public void Start(Name track, Mark beat, double speed = 1) =>
            Send("/beat/start", track.Value ?? 1, beat.Value ?? 0, speed);

        /// <summary>Stops the music, loops too, and drops pending /at.</summary>
        public void Stop() => Send("/beat/stop");

        /// <summary>Holds the beat.</summary>
        public void Pause() => Send("/beat/pause");

        /// <summary>Goes on from the very beat of the pause.</summary>
        public void Resume() => Send("/beat/resume");

        /// <summary>Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at.</summary>
        public void Seek(double beat) => Send("/beat/seek", beat);

        /// <summary>Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at.</summary>
        public void Seek(Mark beat) => Send("/beat/seek", beat);

        /// <summary>At `to` the beat goes to `from`, as a new run, with no gap. What waits for a beat goes on
        /// waiting. None clears it.</summary>
        public void SetLoop(Mark from = default(Mark), Mark to = default(Mark)) =>
            Send("/beat/loop", Given(from.Value, to.Value));

        /// <summary>Multiplies the whole tempo map, and leaves pitch alone. A recording takes 0.5 to 1.5,
        /// unless it has `keep_pitch: false`.</summary>
        public void SetSpeed(double multiplier) => Send("/beat/speed", multiplier);

        /// <summary>Sets the speed that gives this tempo at the present beat, within the range of speeds.
        /// With `beats` it gets there evenly over so many.</summary>
        public void SetBpm(double bpm, double beats = 0) => Send("/beat/bpm", bpm, beats);

        /// <summary>The same commands, held back. Runs any command on that beat, or now if it has passed.</summary>
        public Commands At(double beat) => Held("/at", beat);

        /// <summary>The same commands, held back. Runs any command on that beat, or now if it has passed.</summary>
        public Commands At(Mark beat) => Held("/at", beat);

        /// <summary>The same commands, held back. Runs a command on the next beat: /next/beat/play/drip.</summary>
        public Commands NextBeat() => Held("/next/beat");

        /// <summary>The same commands, held back. Runs a command on the next bar line: /next/bar/terrain/sea.</summary>
        public Commands NextBar() => Held("/next/bar");

        /// <summary>The same commands, held back. Runs a command on the next bar whose number, from 0, is a
        /// multiple of `count`: /next/bars/8/ping.</summary>
        public Commands NextBars(int count) => Held("/next/bars", count);

        /// <summary>The same commands, held back. Runs a command where the next section starts, or the track
        /// ends: /next/section/beat/seek/chorus.</summary>
        public Commands NextSection() => Held("/next/section");

        // generated: end

        Commands Held(string wrapper, params object[] own) => own.Length == 0
            ? new Routed((address, args) => Send(wrapper + address, args))
            : new Routed((address, args) => Send(wrapper, own.Concat(new[] { address }).Concat(args).ToArray()));

        /// <summary>Those before the first that was left out. The server has its own defaults for the rest.</summary>
        static object[] Given(params object[] args) => args.TakeWhile(arg => arg != null).ToArray();
    }

    /// <summary>Commands that go to a function, to be wrapped or collected.</summary>
    internal sealed class Routed : Commands
    {
        readonly Action<string, object[]> route;

        public Routed(Action<string, object[]> route)
        {
            this.route = route;
        }

        public override void Send(string address, params object[] args) => route(address, args);
    }
}
