function websave(file, address, ~)
fprintf('websave %s\n', address);
assert(~isempty(getenv('MOCK_DOWNLOAD')), 'Could not access server.');
link(getenv('MOCK_DOWNLOAD'), file);
end
