function names = path_commands()
% The commands that run with the wrappers off the path, so that they neither see nor pass them.

names = {'addpath', 'rmpath', 'path', 'restoredefaultpath', 'savepath'};
end
