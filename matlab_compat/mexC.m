function mexC()
% mexC  Check the installation. There is nothing to compile.
%
% It prints the versions in use, and warns if an old copy of SLEP hides any of these functions.
% If Python cannot be reached, the error says what to run.
%
% See also slep_selftest.

fprintf('%s\nThere is nothing to compile.\n', call_packed('versions', 1));
shadowed = shadowed_names();
if ~isempty(shadowed)
    warning('slep:shadowed', 'Remove the old SLEP folders and MEX files from the path:%s', ...
        sprintf('\n  %s', shadowed{:}));
end
end
