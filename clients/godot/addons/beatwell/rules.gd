## What the command table says of each command: whether it is state, and where it goes in a frame.
##
## A rule may have a [code]slot[/code], where the command is kept in place of the last with the same
## slot, and paths that it [code]forgets[/code]. In both, a number stands for that argument. It may
## have [code]traits[/code], and [code]inner[/code], the index of the address of a command it holds.

const RULES: Dictionary = {
	# generated: rules, by `make references`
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
