function slep_setup(varargin)
% slep_setup  Install slep for this MATLAB or Octave, for this session and later ones.
%
%     slep_setup              installs, upgrades or repairs
%     slep_setup('undo')      restores pyenv and the path, and removes what slep_setup made
%     slep_setup(name, value, ...)
%
% It finds a Python that this release accepts, or offers to fetch one. It then installs slep into
% a private environment, sets pyenv and the path, and runs a short self-test. It asks before it
% downloads anything, and before it replaces a pyenv that is set.
%
% Options:
%     Yes (false): answer every question with yes.
%     Python: the Python to build on, as the path of its program; or 'fetch', to fetch one.
%     Folder: where to install. The default is your folder for the data of applications.
%     ExecutionMode: 'InProcess' or 'OutOfProcess', as for pyenv. The default is the present one.
%
% See also slep_selftest, pyenv.

words = cellfun(@plain, varargin, 'UniformOutput', false);
undoing = ~isempty(words) && isequal(strcmpi(words{1}, 'undo'), true);
options = read_options(words(1 + undoing:end));
host = this_host();
if undoing
    undo_setup(host);
else
    set_up(host, options);
end
end

function value = plain(value)
if isstring(value)
    value = char(value);
end
end

function options = read_options(words)
options = struct('Yes', false, 'Python', '', 'Folder', '', 'ExecutionMode', '');
names = fieldnames(options);
for k = 1:2:numel(words)
    if k == numel(words) || ~ischar(words{k}) || ~any(strcmpi(words{k}, names))
        give_up('slep_setup takes ''undo'', or pairs of a name and a value. The names are %s.', ...
            strjoin(names.', ', '));
    end
    name = names{strcmpi(words{k}, names)};
    value = words{k + 1};
    if strcmp(name, 'Yes')
        if ~(isequal(value, true) || isequal(value, false))
            give_up('Yes must be true or false.');
        end
    elseif ~(ischar(value) && isrow(value))
        give_up('%s must be text.', name);
    end
    options.(name) = value;
end
if ~any(strcmp(options.ExecutionMode, {'', 'InProcess', 'OutOfProcess'}))
    give_up('ExecutionMode is ''%s''; it must be ''InProcess'' or ''OutOfProcess''.', ...
        options.ExecutionMode);
end
if ~isempty(options.Folder)
    options.Folder = absolute(options.Folder);
end
if ~any(strcmp(options.Python, {'', 'fetch'}))
    options.Python = absolute(options.Python);
end
end

function place = absolute(place)
if ~isempty(regexp(place, '^~(/|$)', 'once'))
    place = [getenv('HOME'), place(2:end)];
elseif isempty(regexp(place, '^([A-Za-z]:|[/\\])', 'once'))
    place = fullfile(pwd(), place);
end
end
