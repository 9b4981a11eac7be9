function leave_path(environments)
% leave_path(environments)  Take the folders within them off the path.

folders = strsplit(path(), pathsep());
for k = 1:numel(environments)
    cellfun(@rmpath, folders(lies_in(folders, environments{k})));
end
end
