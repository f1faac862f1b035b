using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Beatwell;

/// <summary>Gives the lines of steps.txt to a state and a frame, and prints their commands and packets in hex.</summary>
static class Keeper
{
    static void Main()
    {
        var state = new GameState();
        var frame = new Frame();
        foreach (var line in File.ReadAllLines("steps.txt"))
        {
            var words = line.Split('\t').Select(Read).ToArray();
            var now = words.Length > 1 ? words[1] as double? ?? 0 : 0;
            var packets = new List<byte[]>();
            switch ((string)words[0])
            {
                case "new": state = new GameState(); break;
                case "send": state.Remember((string)words[2], words.Skip(3).ToArray(), now); break;
                case "poll": state.OnPoll(now, (double?)words[2] ?? double.NegativeInfinity); break;
                case "track": state.Track = (string)words[1]; break;
                case "finished": state.OnFinished((string)words[1]); break;
                case "restore": Print(state.Restoring(now, (double)words[2] == 1, (double?)words[3])); break;
                case "refusal": Print(state.OnRefusal((string)words[2], now)); break;
                case "give up": Print(new[] { new object[] { "/ids" }.Concat(state.GiveUp()).ToArray() }); break;
                case "add": frame.Add((string)words[1], words.Skip(2).ToArray()); break;
                case "take":
                    frame.Take((buffer, first, count) => packets.Add(buffer.Skip(first).Take(count).ToArray()));
                    Print(packets);
                    break;
            }
        }
    }

    static object Read(string word) =>
        word[0] == '\'' ? word.Substring(1) : word == "null" ? null : (object)double.Parse(word, CultureInfo.InvariantCulture);

    static void Print(IEnumerable<object[]> commands) =>
        Print(commands.Select(words => Osc.Encode((string)words[0], words.Skip(1).ToArray())));

    static void Print(IEnumerable<byte[]> packets) =>
        Console.WriteLine("> " + string.Join(" ", packets.Select(packet => BitConverter.ToString(packet).Replace("-", ""))));
}
