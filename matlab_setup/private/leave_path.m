function leave_path(environments)
% leave_path(environments)  Take the folders within them off the path.

folders = strsplit(path(), pathsep());
cellfun(@rmpath, folders(belongs_to(folders, environments)));
end
