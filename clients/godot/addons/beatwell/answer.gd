## What a query returns at once: [code]var notes = await Beatwell.chart(0, 16).finished[/code].

## Comes once, and never before the query has returned. The result is null after an error.
signal finished(result: Variant)

var done := false
var result: Variant = null
## The server's refusal, or word that it did not answer. Empty if all went well.
var error := ""


func settle(value: Variant, error_text: String = "") -> void:
	done = true
	result = value
	error = error_text
	finished.emit(value)
