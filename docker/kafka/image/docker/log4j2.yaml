Configuration:
  Appenders:
    Console:
      name: STDOUT
      PatternLayout:
        pattern: '[%d] %p %m%n'
  Loggers:
    Root:
      level: INFO
      AppenderRef:
        - ref: STDOUT
