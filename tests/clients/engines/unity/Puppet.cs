using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Beatwell;

/// <summary>A game that obeys the lines on its input, and prints what happens as JSON.</summary>
static class Puppet
{
    static readonly object Frame = new object();
    static BeatwellClient client;

    static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.InvariantCulture;
        Console.InputEncoding = new System.Text.UTF8Encoding(false);
        new Thread(Frames) { IsBackground = true }.Start();
        for (string line; (line = Console.ReadLine()) != null && line != "quit";)
        {
            try
            {
                object target = client;
                foreach (var link in Regex.Split(line, @"\t\.\t")) target = Call(target, link.Split('\t'));
                if (target is Task task)
                {
                    task.Wait();
                    target = task.GetType().GetProperty("Result")?.GetValue(task);
                    if (target == null || target is IList<Message> || !target.GetType().IsPublic) target = true;
                }
                PassOnEvents();
                Say("result", target);
            }
            catch (Exception error)
            {
                Say("failed", error.GetBaseException().Message);
            }
        }
        client?.Dispose();
    }

    static void Frames()
    {
        for (; ; Thread.Sleep(33)) PassOnEvents();
    }

    static void PassOnEvents()
    {
        lock (Frame)
        {
            foreach (var news in client?.Events() ?? new BeatwellEvent[0])
                Say(new object[] { "event", client.Now - news.HeardAt }.Concat(Describe(news)).ToArray());
        }
    }

    // Under the names of the Godot client's signals, so that both meet the same tests.
    static object[] Describe(BeatwellEvent news)
    {
        if (news is BeatEvent beat) return new object[] { "beat_heard", beat.Beat };
        if (news is BarEvent bar) return new object[] { "bar_heard", bar.Bar, bar.Beats };
        if (news is SectionEvent section) return new object[] { "section_started", section.Name };
        if (news is EmitterEvent emitter) return new object[] { "emitter_finished", emitter.Id };
        if (news is LineEvent line) return new object[] { "line_started", line.Name, line.Seconds };
        if (news is MissEvent miss) return new object[] { "note_missed", miss.Beat, miss.Midi, miss.Part };
        if (news is TerrainEvent terrain) return new object[] { "terrain_changed", terrain.Name };
        if (news is SoundEvent sound) return new object[] { "sound_played", sound.Name, sound.Pan, sound.Gain };
        if (news is CalibratedEvent taps) return new object[] { "calibrated", taps.LatencyMs, taps.SpreadMs };
        if (news is ErrorEvent error) return new object[] { "refused", error.Text };
        if (news is ConnectedEvent found) return new object[] { "server_found", found.Restarted };
        if (news is DisconnectedEvent) return new object[] { "server_lost" };
        if (news is ServerFailedEvent failed) return new object[] { "server_failed", failed.Text };
        if (news is EndEvent) return new object[] { "track_ended" };
        if (news is CancelEvent) return new object[] { "cancelled" };
        var told = ((TransportEvent)news).Position;
        return new object[] { "transport_changed", told.Beat, told.Bpm, told.State, told.Run };
    }

    static object Call(object target, string[] words)
    {
        var name = Regex.Replace(words[0], "(?:^|_)(.)", match => match.Groups[1].Value.ToUpperInvariant());
        var args = words.Skip(1).Select(Parse).ToArray();
        var pairs = Enumerable.Range(0, args.Length / 2).Select(index => args.Skip(2 * index).ToArray());
        switch (name)
        {
            case "Open":
                client = new BeatwellClient((int)(double)args[0], words[2], (double)args[2]);
                return 0;
            case "Launch":
                client = BeatwellClient.LaunchAsync(words[1], words.Skip(2).ToArray()).Result;
                return true;
            case "Close":
                name = "Dispose";
                break;
            case "Bundle":
                var unixMs = args.Length == 0 ? 0 : (long)((double)args[0] * 1000);
                client.Bundle(
                    together => { together.Start(2); together.At(4).SetFever(true); },
                    unixMs == 0 ? (DateTimeOffset?)null : DateTimeOffset.FromUnixTimeMilliseconds(unixMs));
                return null;
            case "Send":
                args = new[] { args[0], args.Skip(1).ToArray() };
                break;
            case "MoveEmitters":
                args = new object[] { new Dictionary<string, double[]> { [words[1]] = args.Skip(1).Cast<double>().ToArray() } };
                break;
            case "Ping":
                args = new object[] { args.Cast<double>().ToArray() };
                break;
            case "SetZones":
                args = new object[] { pairs.Select(pair => new Zone((double)pair[0], ToName(pair[1]))).ToList() };
                break;
            case "PingWalls":
                args = new object[] { pairs.Select(pair => new Wall((double)pair[0], (double)pair[1])).ToList() };
                break;
        }
        // Of two overloads, the one with more Marks takes the most.
        var method = target.GetType().GetMethods()
            .Where(each => each.Name == name || each.Name == name + "Async" || each.Name == "get_" + name)
            .Where(each => each.GetParameters().Skip(args.Length).All(p => p.IsOptional))
            .OrderBy(each => each.GetParameters().Count(p => p.ParameterType == typeof(Mark))).Last();
        var given = method.GetParameters().Select((p, i) => i < args.Length ? Fit(args[i], p) : p.DefaultValue);
        return method.Invoke(target, given.ToArray());
    }

    static object Parse(string word)
    {
        double number;
        if (word == "True" || word == "False") return word == "True";
        return double.TryParse(word, out number) ? (object)number : word;
    }

    static Name ToName(object arg) => arg is string ? (Name)(string)arg : (int)(double)arg;

    static object Fit(object arg, ParameterInfo parameter)
    {
        var type = Nullable.GetUnderlyingType(parameter.ParameterType) ?? parameter.ParameterType;
        if (type == typeof(Mark)) return arg is string ? (Mark)(string)arg : (Mark)(double)arg;
        return type == typeof(Name) ? ToName(arg) : type == typeof(int) ? (int)(double)arg : arg;
    }

    static void Say(params object[] line) => Console.WriteLine(Json(line));

    static string Json(object value)
    {
        if (value == null) return "null";
        if (value is string || value is Name)
            return '"' + Regex.Replace($"{value}", @"[^ !#-\[\]-~]", odd => $"\\u{(int)odd.Value[0]:x4}") + '"';
        if (value is bool) return $"{value}".ToLowerInvariant();
        if (value is IConvertible) return $"{Convert.ToDouble(value):R}";
        if (value is IEnumerable<Zone> zones) value = zones.ToDictionary(zone => zone.Beat, zone => zone.Terrain);
        if (value is IDictionary map)
            return "{" + string.Join(",", map.Keys.Cast<object>().Select(key => $"{Json($"{key}")}:{Json(map[key])}")) + "}";
        if (value is IEnumerable items) return "[" + string.Join(",", items.Cast<object>().Select(Json)) + "]";
        return Json(value.GetType().GetProperties().ToDictionary(
            property => Regex.Replace(property.Name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant(),
            property => property.GetValue(value)));
    }
}
