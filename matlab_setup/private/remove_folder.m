function gone = remove_folder(folder)
% gone = remove_folder(folder)  Remove it with its contents. Windows keeps files that are in use.

if exist('OCTAVE_VERSION', 'builtin')
    confirm_recursive_rmdir(false, 'local');
end
if isfolder(folder)
    [~] = rmdir(folder, 's');
end
gone = ~isfolder(folder);
end
