using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Beatwell
{
    /// <summary>What the command table says of a command: whether it is state, and where it goes in a frame.</summary>
    internal sealed class Rule
    {
        static readonly Rule None = new Rule("", "", "", -1);
        static readonly Regex Separators = new Regex(@"[\s_-]+");

        static readonly Dictionary<string, Rule> Table = new Dictionary<string, Rule>
        {
            // generated: rules, by `make references`
            ["/action"] = new Rule("action 0", "", "fence slow", -1),
            ["/latency"] = new Rule("latency", "", "", -1),
            ["/ambience/start"] = new Rule("cave run", "cave,hunter", "slow", -1),
            ["/ambience/stop"] = new Rule("cave run", "cave,hunter", "", -1),
            ["/ambience/pause"] = new Rule("cave pause", "", "", -1),
            ["/ambience/resume"] = new Rule("cave pause", "", "", -1),
            ["/tension"] = new Rule("cave tension", "", "", -1),
            ["/ambience/tension"] = new Rule("cave tension", "", "", -1),
            ["/hunter"] = new Rule("hunter 0", "", "", -1),
            ["/hunter/remove"] = new Rule("", "hunter 0", "", -1),
            ["/flashlight"] = new Rule("cave flashlight", "", "", -1),
            ["/death"] = new Rule("cave death", "hunter", "", -1),
            ["/track"] = new Rule("", "", "slow", -1),
            ["/track/map"] = new Rule("", "", "slow", -1),
            ["/chart"] = new Rule("", "", "slow", -1),
            ["/emitter/play"] = new Rule("sound 0 1", "", "awaited emitter", -1),
            ["/emitter/move"] = new Rule("emitter 0 place", "", "place emitter", -1),
            ["/emitter/jump"] = new Rule("emitter 0 place", "", "place emitter", -1),
            ["/emitter/face"] = new Rule("emitter 0 face", "", "place emitter", -1),
            ["/emitter/reverb"] = new Rule("emitter 0 reverb", "", "emitter", -1),
            ["/emitter/set"] = new Rule("emitter 0 set 1", "", "emitter", -1),
            ["/emitter/param"] = new Rule("emitter 0 param 1", "", "emitter", -1),
            ["/emitter/pause"] = new Rule("emitter 0 pause", "", "emitter", -1),
            ["/emitter/stop"] = new Rule("", "sound 0", "emitter", -1),
            ["/emitter/release"] = new Rule("", "sound 0", "emitter", -1),
            ["/emitter/free"] = new Rule("", "emitter 0,sound 0", "fence emitter", -1),
            ["/emitter/remove"] = new Rule("", "emitter 0,sound 0", "fence emitter", -1),
            ["/listener"] = new Rule("listener pose", "", "place", -1),
            ["/listener/jump"] = new Rule("listener place", "", "place", -1),
            ["/hit"] = new Rule("", "", "slow", -1),
            ["/hit/note"] = new Rule("", "", "slow", -1),
            ["/hit/release"] = new Rule("", "", "slow", -1),
            ["/judge"] = new Rule("judge 0", "", "", -1),
            ["/score"] = new Rule("", "", "slow", -1),
            ["/language"] = new Rule("language", "", "", -1),
            ["/beat/tap"] = new Rule("", "", "slow", -1),
            ["/beat/hold"] = new Rule("hold", "", "", -1),
            ["/beat/nudge"] = new Rule("music nudge", "", "slow", -1),
            ["/metronome"] = new Rule("metronome", "", "", -1),
            ["/link"] = new Rule("link", "", "slow", -1),
            ["/set"] = new Rule("setting 0", "", "", -1),
            ["/unset"] = new Rule("setting 0", "", "", -1),
            ["/snapshot"] = new Rule("snapshot 0", "", "", -1),
            ["/volume"] = new Rule("volume 0", "", "", -1),
            ["/mute"] = new Rule("mute 0", "", "", -1),
            ["/solo"] = new Rule("solo 0", "", "slow", -1),
            ["/unsolo"] = new Rule("unsolo", "solo", "slow", -1),
            ["/bus/pause"] = new Rule("pause 0", "", "slow", -1),
            ["/bus/stop"] = new Rule("silence 0", "", "slow", -1),
            ["/panic"] = new Rule("panic", "music,loop,play,sound", "jumps slow", -1),
            ["/muffle"] = new Rule("muffle", "", "", -1),
            ["/headphones"] = new Rule("headphones", "", "", -1),
            ["/music"] = new Rule("music track", "", "standing slow", -1),
            ["/loop/start"] = new Rule("loop 0 start", "", "", -1),
            ["/loop/stop"] = new Rule("loop 0 stop", "", "", -1),
            ["/restore"] = new Rule("", "", "", 1),
            ["/beat/rejoin"] = new Rule("", "", "slow", -1),
            ["/emitter/await"] = new Rule("", "", "emitter", -1),
            ["/terrain"] = new Rule("music terrain", "", "slow", -1),
            ["/zones"] = new Rule("music zones", "", "slow", -1),
            ["/fever"] = new Rule("music fever", "", "slow", -1),
            ["/scene"] = new Rule("", "", "slow", -1),
            ["/reset"] = new Rule("", "action,bed,cave,emitter,headphones,hold,hunter,judge,language,listener,loop,metronome,muffle,music,mute,panic,param,pause,play,setting,silence,snapshot,solo,sound,stop,unsolo,volume", "fence jumps slow", -1),
            ["/list"] = new Rule("", "", "slow", -1),
            ["/list/page"] = new Rule("", "", "slow", -1),
            ["/status"] = new Rule("", "", "slow", -1),
            ["/play"] = new Rule("play 0", "", "", -1),
            ["/stop"] = new Rule("stop 0", "play 0", "", -1),
            ["/param"] = new Rule("param 0", "", "", -1),
            ["/bed"] = new Rule("bed 0", "", "", -1),
            ["/beat/start"] = new Rule("music track", "music", "jumps slow", -1),
            ["/beat/stop"] = new Rule("music track", "music,loop", "jumps slow", -1),
            ["/beat/pause"] = new Rule("music pause", "", "slow", -1),
            ["/beat/resume"] = new Rule("music pause", "", "slow", -1),
            ["/beat/seek"] = new Rule("music seek", "", "jumps slow", -1),
            ["/beat/loop"] = new Rule("music loop", "", "slow", -1),
            ["/beat/speed"] = new Rule("music speed", "", "slow", -1),
            ["/beat/bpm"] = new Rule("music speed", "", "slow", -1),
            ["/at"] = new Rule("", "", "timed", 1),
            ["/next/beat"] = new Rule("", "", "", 0),
            ["/next/bar"] = new Rule("", "", "", 0),
            ["/next/bars"] = new Rule("", "", "", 1),
            ["/next/section"] = new Rule("", "", "", 0),
            // generated: end
        };

        /// <summary>
        /// Where it is kept, in place of the last command with the same slot. In this path and in those that it
        /// forgets, a digit stands for that argument.
        /// </summary>
        public readonly string[] Slot;
        public readonly string[][] Forgets;
        /// <summary>For a command that holds another: the index of that one's address.</summary>
        public readonly int Inner;

        readonly string[] traits;

        Rule(string slot, string forgets, string traits, int inner)
        {
            Slot = Split(slot, ' ');
            Forgets = Split(forgets, ',').Select(path => Split(path, ' ')).ToArray();
            Inner = inner;
            this.traits = Split(traits, ' ');
        }

        public bool Is(string trait) => Array.IndexOf(traits, trait) >= 0;

        /// <summary>Puts the arguments that are parts of the address ahead of the others.</summary>
        public static Rule Of(string address, ref object[] args)
        {
            Rule rule;
            if (Table.TryGetValue(address, out rule)) return rule;
            var parts = address.TrimEnd('/').Split('/');
            for (var length = 3; length >= 2; length--)
            {
                if (!Table.TryGetValue(string.Join("/", parts.Take(length)).ToLowerInvariant(), out rule)) continue;
                var rest = parts.Skip(length).ToArray();
                if (rest.Length > 0 && rule.Inner == 0) rest = new[] { "/" + string.Join("/", rest) };
                args = rest.Concat(args).ToArray();
                return rule;
            }
            return None;
        }

        /// <summary>Whether it, or the command that it holds, is one of which a packet may have only a few.</summary>
        public static bool IsSlow(string address, object[] args)
        {
            var rule = Of(address, ref args);
            if (rule.Inner < 0 || rule.Inner >= args.Length) return rule.Is("slow");
            return IsSlow($"{args[rule.Inner]}", args.Skip(rule.Inner + 1).ToArray());
        }

        /// <summary>An id as the server's events write it.</summary>
        public static string TextOf(object name) =>
            name as string ?? Convert.ToDouble(name).ToString("F0", CultureInfo.InvariantCulture);

        /// <summary>The same for each way of writing a name or an id.</summary>
        public static string KeyOf(object name) =>
            name is string ? Separators.Replace(((string)name).Trim(), "-").ToLowerInvariant() : TextOf(name);

        /// <summary>It ends before the first argument that was left out.</summary>
        public static string[] PathOf(string[] template, object[] args) => template
            .TakeWhile(part => !char.IsDigit(part[0]) || part[0] - '0' < args.Length)
            .Select(part => char.IsDigit(part[0]) ? KeyOf(args[part[0] - '0']) : part).ToArray();

        static string[] Split(string text, char separator) =>
            text.Split(new[] { separator }, StringSplitOptions.RemoveEmptyEntries);
    }
}
