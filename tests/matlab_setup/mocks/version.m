function release = version(~)
release = getenv('MOCK_RELEASE');
end
