function give_up(template, varargin)
% give_up(template, ...)  Raise slep:setup with no traceback: the message says what to do.

stack = struct('file', cell(0, 1), 'name', '', 'line', 0);
error(struct('identifier', 'slep:setup', 'message', sprintf(template, varargin{:}), 'stack', stack));
end
