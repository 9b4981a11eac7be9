function passed = slep_selftest(varargin)
% slep_selftest  Report the versions and any shadowed names, and replay the recorded cases.
%
%     slep_selftest                 raises an error if a name is shadowed or a case fails
%     slep_selftest('tree_*')       replays only the functions that match
%     passed = slep_selftest(...)   returns false instead of raising the error
%
% It first tries a selection routine, a file name, a large output, SciPy's BLAS and slep_path.
%
% See also slep_replay, mexC.

hosts = {'MATLAB', 'Octave'};
host = hosts{1 + (exist('OCTAVE_VERSION', 'builtin') > 0)};
fprintf('%s %s, %s\n', host, version(), call_packed('versions', 1));
shadowed = shadowed_names();
if isempty(shadowed)
    fprintf('No name is shadowed.\n');
else
    fprintf('Remove the old SLEP folders and MEX files from the path:\n');
    fprintf('  %s\n', shadowed{:});
end
failures = [check_routes(), slep_replay(varargin{:})];
sound = isempty(shadowed) && isempty(failures);
if nargout > 0
    passed = sound;
elseif ~sound
    error('slep:selftest', '%d names are shadowed and %d cases failed', ...
        numel(shadowed), numel(failures));
end
end
