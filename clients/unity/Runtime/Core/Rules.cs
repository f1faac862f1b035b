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
