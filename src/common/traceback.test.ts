import { pythonErrorIn } from './traceback';

const PASSED_ON = `py4j.Py4JException: An exception was raised by the Python Proxy. Return Message: Traceback (most recent call last):
  File "/opt/nifi/nifi-current/python/framework/py4j/java_gateway.py", line 2466, in _call_proxy
    return_value = getattr(self.pool[obj_id], method)(*params)
                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "Shout.py", line 27, in transform
    raise ValueError('empty')
ValueError: empty
and a second line
`;

test.each(['', '\n\tat py4j.Protocol.getReturnValue(Protocol.java:476)'])(
  'a traceback keeps only its own frames',
  (rest) => {
    expect(pythonErrorIn(`Failed to transform\n${PASSED_ON}${rest}`)).toEqual({
      summary: 'Failed to transform: ValueError: empty',
      traceback: [
        'Traceback (most recent call last):',
        '  File "Shout.py", line 27, in transform',
        "    raise ValueError('empty')",
        'ValueError: empty',
        'and a second line',
      ],
    });
  },
);

test("Java's exceptions are left alone", () => {
  expect(pythonErrorIn('Failed\njava.io.IOException: closed')).toBeUndefined();
});
