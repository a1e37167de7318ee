<?xml version="1.0" encoding="UTF-8"?>
<phpunit bootstrap="tests/Support/bootstrap.php"
         beStrictAboutOutputDuringTests="true"
         cacheResult="false"
         convertDeprecationsToExceptions="true"
         failOnEmptyTestSuite="true"
         failOnRisky="true"
         failOnWarning="true">
    <testsuites>
        <testsuite name="unit">
            <directory>tests/Unit</directory>
        </testsuite>
        <testsuite name="integration">
            <directory>tests/Integration</directory>
        </testsuite>
        <testsuite name="cluster">
            <directory>tests/Cluster</directory>
        </testsuite>
    </testsuites>
    <php>
        <ini name="error_reporting" value="-1"/>
        <ini name="memory_limit" value="-1"/>
        <!-- Dumping an exception would otherwise dump all of PHPUnit. -->
        <ini name="zend.exception_ignore_args" value="1"/>
    </php>
</phpunit>
