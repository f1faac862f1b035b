@tool
## The names in the Beatwell project, as the editor's own server last listed them.

## The nodes that name something, whose warnings depend on these.
const GROUP := &"beatwell_named"
const KINDS: Array[String] = ["sounds", "reverbs", "snapshots"]

const Rules := preload("../rules.gd")

## For each kind that has been listed, each name with its id.
static var names := {}
## Why the names are missing or old: the server did not start, or an edit was refused.
static var problem := ""


## What is wrong with a name, for a node's configuration warning.
static func warnings(kind: String, name: String) -> PackedStringArray:
	var found := PackedStringArray([problem] if problem else [])
	if name.is_empty() or not names.has(kind):
		return found
	var key := Rules.key_of(name)
	if names[kind].has(key) or (key.is_valid_int() and key.to_int() in names[kind].values()):
		return found
	var nearest := ""
	for each: String in names[kind]:
		if each.similarity(key) > maxf(0.3, nearest.similarity(key)):
			nearest = each
	var text := 'The Beatwell project has no %s named "%s".' % [kind.trim_suffix("s"), name]
	found.append(text + (' Did you mean "%s"?' % nearest if nearest else ""))
	return found
