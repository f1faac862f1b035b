## What the command table says of each command: whether it is state, and where it goes in a frame.
##
## A rule may have a [code]slot[/code], where the command is kept in place of the last with the same
## slot, and paths that it [code]forgets[/code]. In both, a number stands for that argument. It may
## have [code]traits[/code], and [code]inner[/code], the index of the address of a command it holds.

const RULES: Dictionary = {
	# generated: rules, by `make references`
	"/action": {"slot": ["action", 0], "traits": ["fence", "slow"]},
	"/latency": {"slot": ["latency"]},
	"/ambience/start":
	{"slot": ["cave", "run"], "forgets": [["cave"], ["hunter"]], "traits": ["slow"]},
	"/ambience/stop": {"slot": ["cave", "run"], "forgets": [["cave"], ["hunter"]]},
	"/ambience/pause": {"slot": ["cave", "pause"]},
	"/ambience/resume": {"slot": ["cave", "pause"]},
	"/tension": {"slot": ["cave", "tension"]},
	"/ambience/tension": {"slot": ["cave", "tension"]},
	"/hunter": {"slot": ["hunter", 0]},
	"/hunter/remove": {"forgets": [["hunter", 0]]},
	"/flashlight": {"slot": ["cave", "flashlight"]},
	"/death": {"slot": ["cave", "death"], "forgets": [["hunter"]]},
	"/track": {"traits": ["slow"]},
	"/track/map": {"traits": ["slow"]},
	"/chart": {"traits": ["slow"]},
	"/emitter/play": {"slot": ["sound", 0, 1], "traits": ["awaited", "emitter"]},
	"/emitter/move": {"slot": ["emitter", 0, "place"], "traits": ["place", "emitter"]},
	"/emitter/jump": {"slot": ["emitter", 0, "place"], "traits": ["place", "emitter"]},
	"/emitter/face": {"slot": ["emitter", 0, "face"], "traits": ["place", "emitter"]},
	"/emitter/reverb": {"slot": ["emitter", 0, "reverb"], "traits": ["emitter"]},
	"/emitter/set": {"slot": ["emitter", 0, "set", 1], "traits": ["emitter"]},
	"/emitter/param": {"slot": ["emitter", 0, "param", 1], "traits": ["emitter"]},
	"/emitter/pause": {"slot": ["emitter", 0, "pause"], "traits": ["emitter"]},
	"/emitter/stop": {"forgets": [["sound", 0]], "traits": ["emitter"]},
	"/emitter/release": {"forgets": [["sound", 0]], "traits": ["emitter"]},
	"/emitter/free": {"forgets": [["emitter", 0], ["sound", 0]], "traits": ["fence", "emitter"]},
	"/emitter/remove": {"forgets": [["emitter", 0], ["sound", 0]], "traits": ["fence", "emitter"]},
	"/listener": {"slot": ["listener", "pose"], "traits": ["place"]},
	"/listener/jump": {"slot": ["listener", "place"], "traits": ["place"]},
	"/hit": {"traits": ["slow"]},
	"/hit/note": {"traits": ["slow"]},
	"/hit/release": {"traits": ["slow"]},
	"/judge": {"slot": ["judge", 0]},
	"/score": {"traits": ["slow"]},
	"/language": {"slot": ["language"]},
	"/beat/tap": {"traits": ["slow"]},
	"/beat/hold": {"slot": ["hold"]},
	"/beat/nudge": {"slot": ["music", "nudge"], "traits": ["slow"]},
	"/metronome": {"slot": ["metronome"]},
	"/link": {"slot": ["link"], "traits": ["slow"]},
	"/set": {"slot": ["setting", 0]},
	"/unset": {"slot": ["setting", 0]},
	"/snapshot": {"slot": ["snapshot", 0]},
	"/volume": {"slot": ["volume", 0]},
	"/mute": {"slot": ["mute", 0]},
	"/solo": {"slot": ["solo", 0], "traits": ["slow"]},
	"/unsolo": {"slot": ["unsolo"], "forgets": [["solo"]], "traits": ["slow"]},
	"/bus/pause": {"slot": ["pause", 0], "traits": ["slow"]},
	"/bus/stop": {"slot": ["silence", 0], "traits": ["slow"]},
	"/panic":
	{
		"slot": ["panic"],
		"forgets": [["music"], ["loop"], ["play"], ["sound"]],
		"traits": ["jumps", "slow"]
	},
	"/muffle": {"slot": ["muffle"]},
	"/headphones": {"slot": ["headphones"]},
	"/music": {"slot": ["music", "track"], "traits": ["standing", "slow"]},
	"/loop/start": {"slot": ["loop", 0, "start"]},
	"/loop/stop": {"slot": ["loop", 0, "stop"]},
	"/restore": {"inner": 1},
	"/beat/rejoin": {"traits": ["slow"]},
	"/emitter/await": {"traits": ["emitter"]},
	"/terrain": {"slot": ["music", "terrain"], "traits": ["slow"]},
	"/zones": {"slot": ["music", "zones"], "traits": ["slow"]},
	"/fever": {"slot": ["music", "fever"], "traits": ["slow"]},
	"/scene": {"traits": ["slow"]},
	"/reset":
	{
		"forgets":
		[
			["action"],
			["bed"],
			["cave"],
			["emitter"],
			["headphones"],
			["hold"],
			["hunter"],
			["judge"],
			["language"],
			["listener"],
			["loop"],
			["metronome"],
			["muffle"],
			["music"],
			["mute"],
			["panic"],
			["param"],
			["pause"],
			["play"],
			["setting"],
			["silence"],
			["snapshot"],
			["solo"],
			["sound"],
			["stop"],
			["unsolo"],
			["volume"]
		],
		"traits": ["fence", "jumps", "slow"]
	},
	"/list": {"traits": ["slow"]},
	"/list/page": {"traits": ["slow"]},
	"/status": {"traits": ["slow"]},
	"/play": {"slot": ["play", 0]},
	"/stop": {"slot": ["stop", 0], "forgets": [["play", 0]]},
	"/param": {"slot": ["param", 0]},
	"/bed": {"slot": ["bed", 0]},
	"/beat/start":
	{"slot": ["music", "track"], "forgets": [["music"]], "traits": ["jumps", "slow"]},
	"/beat/stop":
	{"slot": ["music", "track"], "forgets": [["music"], ["loop"]], "traits": ["jumps", "slow"]},
	"/beat/pause": {"slot": ["music", "pause"], "traits": ["slow"]},
	"/beat/resume": {"slot": ["music", "pause"], "traits": ["slow"]},
	"/beat/seek": {"slot": ["music", "seek"], "traits": ["jumps", "slow"]},
	"/beat/loop": {"slot": ["music", "loop"], "traits": ["slow"]},
	"/beat/speed": {"slot": ["music", "speed"], "traits": ["slow"]},
	"/beat/bpm": {"slot": ["music", "speed"], "traits": ["slow"]},
	"/at": {"traits": ["timed"], "inner": 1},
	"/next/beat": {"inner": 0},
	"/next/bar": {"inner": 0},
	"/next/bars": {"inner": 1},
	"/next/section": {"inner": 0},
	# generated: end
}


## Gives [rule, arguments], with the arguments that are parts of the address first.
static func rule_of(address: String, args: Array) -> Array:
	if RULES.has(address):
		return [RULES[address], args]
	var parts := address.rstrip("/").split("/")
	for length: int in [3, 2]:
		var rule: Dictionary = RULES.get("/".join(parts.slice(0, length)).to_lower(), {})
		if not rule.is_empty():
			var rest := parts.slice(length)
			if not rest.is_empty() and rule.get("inner") == 0:
				return [rule, ["/" + "/".join(rest)] + args]
			return [rule, Array(rest) + args]
	return [{}, args]


## Whether it, or the command that it holds, is one of which a packet may have only a few.
static func is_slow(address: String, args: Array) -> bool:
	var found := rule_of(address, args)
	var inner: int = found[0].get("inner", -1)
	if inner >= 0 and inner < found[1].size():
		return is_slow(str(found[1][inner]), found[1].slice(inner + 1))
	return "slow" in found[0].get("traits", [])


## The same for each way of writing a name or an id.
static func key_of(name: Variant) -> String:
	if name is int or name is float or name is bool:
		return str(int(name))
	var key := str(name).strip_edges().to_lower().replace(" ", "-").replace("_", "-")
	while key.contains("--"):
		key = key.replace("--", "-")
	return key


## It ends before the first argument that was left out.
static func path_of(template: Array, args: Array) -> PackedStringArray:
	var path := PackedStringArray()
	for part: Variant in template:
		if part is int and part >= args.size():
			break
		path.append(key_of(args[part]) if part is int else part)
	return path
