version: 2

styles:
  pop:
    kick:     x... ..x. x... ....
    snare:    .... x... .... x..o
    hat:      x.o. x.o. x.o. x...
    open_hat: .... .... .... ..x.
    bass:     x--. ..x- x-.. 5-8.
  synth:
    kick:     x... .... x.x. ....
    snare:    .... x... .... x...
    hat:      xoxo xo.o xoxo xo.o
    open_hat: .... ..x. .... ..x.
    bass:     x-8. x-8. x-8. x-5.
  drive:
    kick:     x...x...x...x...
    snare:    .... x... .... x.o.
    hat:      xo.o xo.o xo.o xo.o
    open_hat: ..x. ..x. ..x. ..x.
    bass:     ..x- ..xx ..x- .x8x
